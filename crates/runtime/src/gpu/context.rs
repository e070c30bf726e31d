//! One GPU's context, and the kernels that the driver has compiled for it.
//!
//! Both last until the process ends: tearing them down would only delay its exit.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use cust::context::{Context, CurrentContext, ResourceLimit};
use cust::function::Function;
use cust::module::Module;
use cust::sys::{self, CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES};

use super::{Doing, GpuInfo, gpus};
use crate::{Error, MAX_SHARED_BYTES, NoGpu, Program, Result};

pub struct Gpu {
    pub info: GpuInfo,
    context: Context,
    /// By the address of their PTX. Each has its own lock, so that threads compile side by side.
    functions: Mutex<HashMap<usize, Arc<Slot>>>,
}

/// Bytes for each thread. Printing a float takes about 5,000.
const FORMATTING_STACK: usize = 8 << 10;

type Slot = Mutex<Option<&'static Compiled>>;

pub struct Compiled {
    pub function: Function<'static>,
    pub loops: bool,
}

// SAFETY: the driver lets any thread launch a function.
unsafe impl Send for Compiled {}
// SAFETY: as above.
unsafe impl Sync for Compiled {}

thread_local! {
    static ENTERED: Cell<Option<u32>> = const { Cell::new(None) };
}

impl Gpu {
    pub fn open(index: u32) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = open.iter().find(|gpu| gpu.info.index == index) {
            return Ok(gpu);
        }
        let all = gpus()?;
        let missing = if all.is_empty() {
            NoGpu::NoDevice
        } else {
            NoGpu::NoSuchGpu {
                index,
                count: all.len() as u32,
            }
        };
        let info = all.into_iter().nth(index as usize).ok_or(missing)?;
        info.usable()?;
        let context = cust::device::Device::get_device(index)
            .and_then(Context::new)
            .doing("start")?;
        ENTERED.set(Some(index));
        let gpu = Box::leak(Box::new(Self {
            info,
            context,
            functions: Mutex::default(),
        }));
        open.push(gpu);
        Ok(gpu)
    }

    /// Makes this GPU the one that this thread's driver calls go to.
    pub fn enter(&self) -> Result<()> {
        CurrentContext::set_current(&self.context).doing("take a thread")?;
        ENTERED.set(Some(self.info.index));
        Ok(())
    }

    /// [`enter`](Self::enter) for launches, which name their stream and so can't go astray.
    #[inline]
    pub fn enter_once(&self) -> Result<()> {
        if ENTERED.get() == Some(self.info.index) {
            Ok(())
        } else {
            self.enter()
        }
    }

    pub fn free_memory(&self) -> Result<u64> {
        self.enter()?;
        cust::memory::mem_get_info()
            .map(|(free, _)| free as u64)
            .doing("report its memory")
    }

    /// The kernel of this name. The first call has the driver compile it, or read it from its cache.
    pub fn function(&self, program: Program, kernel: &'static str) -> Result<&'static Compiled> {
        let Some(module) = program
            .modules()
            .iter()
            .find(|module| module.kernel == kernel)
        else {
            return Err(Error::Launch {
                kernel,
                reason: "it is not in the crate that build.rs compiled for the GPU".into(),
            });
        };
        let mut functions = self
            .functions
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let cell = functions
            .entry(module.ptx.as_ptr().addr())
            .or_default()
            .clone();
        drop(functions);
        let mut cell = cell.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = *cell {
            return Ok(compiled);
        }
        self.enter()?;
        // The driver can't work out the stack of calls through pointers, which formatting makes.
        if module.ptx.contains(".callprototype") {
            CurrentContext::set_resource_limit(ResourceLimit::StackSize, FORMATTING_STACK)
                .doing("enlarge its stack")?;
        }
        let loaded = Box::leak(Box::new(
            Module::from_ptx(module.ptx, &[]).doing("compile a kernel")?,
        ));
        let function = loaded.get_function(module.entry).doing("find a kernel")?;
        let attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function is loaded.
        unsafe {
            sys::cuFuncSetAttribute(function.to_raw(), attribute, MAX_SHARED_BYTES.gpu as i32)
        }
        .doing("prepare a kernel")?;
        Ok(cell.insert(Box::leak(Box::new(Compiled {
            function,
            loops: module.loops,
        }))))
    }
}

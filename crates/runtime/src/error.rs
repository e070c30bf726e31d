//! What can go wrong.

use crate::DriverVersion;

/// The result of using a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device could not do something.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No GPU can be used.
    #[error(transparent)]
    NoGpu(#[from] NoGpu),
    /// A kernel panicked or failed a check. The stream still works.
    #[error("kernel `{kernel}` failed at {file}:{line}: {message}")]
    Kernel {
        /// The kernel's path.
        kernel: &'static str,
        /// The source file.
        file: String,
        /// The line, from 1.
        line: u32,
        /// What happened.
        message: String,
    },
    /// A launch was refused before it ran.
    #[error("kernel `{kernel}` can't be launched: {reason}")]
    Launch {
        /// The kernel's path.
        kernel: &'static str,
        /// What is wrong.
        reason: String,
    },
    /// The checked mode found that a download took memory which holds any value.
    #[error("unwritten memory: nothing has written byte {byte} of a download")]
    Unwritten {
        /// The first such byte of the result.
        byte: usize,
    },
    /// An allocation failed.
    #[error("out of {memory} memory: {bytes} more bytes were needed")]
    OutOfMemory {
        /// Which memory.
        memory: &'static str,
        /// The size that was asked for.
        bytes: u64,
    },
    /// A buffer's size is past what a view can index.
    #[error("a buffer holds fewer than 2^32 elements, or rows of less than 2 GiB")]
    TooLarge,
    /// The NVIDIA driver reported an error.
    #[error("the GPU failed to {action}: {cause}")]
    Driver {
        /// What was being done.
        action: &'static str,
        /// The driver's words.
        cause: String,
    },
}

/// Why there is no GPU to use, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoGpu {
    /// `libcuda` can't be loaded.
    #[error(
        "no NVIDIA driver was found (libcuda.so.1). If this machine has an NVIDIA GPU, install its driver; \
         in a container, start it with `--gpus all`"
    )]
    NoDriver,
    /// The CUDA toolkit's stand-in for the driver was loaded.
    #[error(
        "libcuda is the CUDA toolkit's stub, not a driver. Remove the `stubs` folder from LD_LIBRARY_PATH, \
         and install the NVIDIA driver if there is none"
    )]
    Stub,
    /// The driver is too old.
    #[error("the NVIDIA driver supports CUDA {0}, and 11.4 is needed. Install driver 470 or newer")]
    OldDriver(DriverVersion),
    /// The driver's library and its kernel module are of different versions.
    #[error(
        "the NVIDIA driver's library doesn't match its kernel module. Reboot after a driver update; \
         in a container, remove its own copy of libcuda"
    )]
    Mismatch,
    /// The driver sees no GPU.
    #[error("the NVIDIA driver sees no GPU. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES")]
    NoDevice,
    /// There are fewer GPUs than the number asked for.
    #[error("there is no GPU {index}: this machine has {count}, numbered from 0")]
    NoSuchGpu {
        /// The number asked for.
        index: u32,
        /// How many there are.
        count: u32,
    },
    /// The GPU is older than Turing.
    #[error(
        "{name} is sm_{capability}, and sm_75 is needed. Use a GPU from 2018 or later (Turing), or the CPU"
    )]
    OldGpu {
        /// The GPU's name.
        name: String,
        /// Its compute capability, times ten.
        capability: u32,
    },
    /// The driver failed to start for another reason.
    #[error(
        "the NVIDIA driver failed to start, with error {0}. Check `nvidia-smi`, and the permissions of /dev/nvidia*"
    )]
    Other(u32),
}

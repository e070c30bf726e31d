//! Chooses vector instructions at run time, at no cost for each operation.
//!
//! Every operation on lanes asks [`has_avx2`]. A kernel is inlined whole into an entry that has
//! already asked, and the compiler may assume that the answer never changes, so the tests fold away.

/// Runs an operation's AVX2 form where there is AVX2, and otherwise its definition.
#[cfg(target_arch = "x86_64")]
macro_rules! vector {
    (avx2: $avx2:expr, each: $definition:expr $(,)?) => {
        if $crate::target::simd::has_avx2() {
            #[allow(unused_imports)]
            use core::arch::x86_64::*;
            // SAFETY: the processor has AVX2 and FMA.
            #[allow(clippy::macro_metavars_in_unsafe)]
            unsafe {
                $avx2
            }
        } else {
            $crate::target::simd::out_of_line(move || $definition)
        }
    };
}

/// On other processors the compiler vectorises the definition.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vector {
    (avx2: $avx2:expr, each: $definition:expr $(,)?) => {
        $definition
    };
}

#[cfg(target_arch = "x86_64")]
pub use x86::*;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::sync::atomic::{AtomicBool, Ordering};
    use std::is_x86_feature_detected as has;

    static AVX2: AtomicBool = AtomicBool::new(false);

    /// Looks at the processor, once, and says whether the fast entries can run.
    pub fn detect() -> bool {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            let allowed = std::env::var_os("WARPIX_SIMD").is_none_or(|choice| choice != "portable");
            let present = has!("avx2")
                && has!("fma")
                && has!("bmi1")
                && has!("bmi2")
                && has!("lzcnt")
                && has!("popcnt");
            AVX2.store(allowed && present, Ordering::Relaxed);
        });
        AVX2.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn has_avx2() -> bool {
        let flag: u32;
        // SAFETY: `nomem` lets the compiler reuse an earlier answer. The flag only ever turns on,
        // and a stale "no" selects the definitions, which give the same results.
        unsafe {
            core::arch::asm!(
                "movzx {:e}, byte ptr [{}]",
                lateout(reg) flag,
                in(reg) AVX2.as_ptr().expose_provenance(),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        flag != 0
    }

    /// Inlined, a definition would make the compiler split vectors into scalars on both paths.
    #[inline(never)]
    pub fn out_of_line<R>(definition: impl FnOnce() -> R) -> R {
        definition()
    }
}

/// Other processors have one set of vector instructions.
#[cfg(not(target_arch = "x86_64"))]
pub fn detect() -> bool {
    true
}

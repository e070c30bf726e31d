//! What to do about common errors in kernels, where the compiler's own message doesn't say.

const LOOP: &str = "to go through a view, loop over `0..view.len()` and use `view.get(k)`";
const NO_HEAP: &str = "a kernel has no heap: use an array, `block.shared(len)` or another `Out`";

/// Words of an error, and the advice for it.
const HINTS: &[(&str, &str)] = &[
    (
        "found for type `f",
        "`exp`, `sin` and the like are functions in a kernel, such as `math::exp(x)`, and `mul_add` is `fma`",
    ),
    (
        "cannot index into a value of type `View",
        "a view has no `[]`: use `view.get(i)` and `view.set(i, value)`",
    ),
    ("named `powi` found", "for `x.powi(2)`, write `x * x`"),
    (
        "`warpix_kernel::Index`",
        "an `Index` is not a number: `i.x` is, and in two dimensions `i.y` too",
    ),
    ("` is not an iterator", LOOP),
    ("`iter` found for struct `View", LOOP),
    ("cannot find macro `vec`", NO_HEAP),
    ("`Vec`", NO_HEAP),
    (
        "`Input: Writable`",
        "an `In` can't be written: take an `Out`",
    ),
    (
        "cannot find macro `println`",
        "to print from a kernel, add `use warpix_kernel::println;`",
    ),
    (
        "can't find crate for `std`",
        "a crate of kernels and its dependencies must be `#![no_std]`",
    ),
];

pub fn for_errors(errors: &str) -> String {
    let fitting = HINTS.iter().filter(|(words, _)| errors.contains(words));
    let mut lines = Vec::from_iter(fitting.map(|(_, advice)| format!("\nhelp: {advice}\n")));
    lines.dedup();
    lines.concat()
}

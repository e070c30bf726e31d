//! What to do about common errors in kernels, where the compiler's own message doesn't say.

/// Words of an error, and the advice for it.
const HINTS: [(&str, &str); 5] = [
    (
        "found for type `f",
        "`exp`, `sin` and the like are functions in a kernel, such as `math::exp(x)`, and `mul_add` is `fma`",
    ),
    (
        "cannot index into a value of type `View",
        "a view has no `[]`: use `view.get(i)` and `view.set(i, value)`",
    ),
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
    fitting
        .map(|(_, advice)| format!("\nhelp: {advice}\n"))
        .collect()
}

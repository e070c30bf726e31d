//! Ordinary mistakes, each refused with words that a newcomer can act on.

use crate::Case;

const USE_A_VIEW: &str = "use a view of a buffer: `In<T>` or `Out<T>`";
const STORE_AN_INDEX: &str = "references and pointers mean nothing on the other side";

pub static CASES: &[Case] = &[
    Case::gpu(
        "an_overaligned_argument",
        "#[derive(Clone, Copy, Portable)] #[repr(C, align(32))] pub struct S([u8; 32]);
        #[kernel] pub fn k(_: Index, _x: S) {}",
        &["`_x: S` is aligned to more than 16 bytes"],
    ),
    Case::host("a_missing_argument", "scale(a.view(), b.view_mut());", &["argument #2 of type `f32` is missing"]),
    Case::host("an_extra_argument", "scale(a.view(), 2.0, b.view_mut(), 1);", &["unexpected argument #4"]),
    Case::host("a_mistyped_argument", "scale(a.view(), 2u32, b.view_mut());", &["expected `f32`, found `u32`"]),
    Case::host(
        "a_buffer_of_other_elements",
        "scale(stream.zeroed::<f64>(1)?.view(), 2.0, b.view_mut());",
        &["expected `View<'_, f32, Input>`, found `View<'_, f64, Input>`"],
    ),
    Case::host("a_host_slice_for_a_view", "scale(&[1.0], 2.0, b.view_mut());", &["expected `View<'_, f32, Input>`"]),
    Case::host(
        "one_buffer_as_input_and_output",
        "stream.launch(Items::new(1), scale(a.view(), 2.0, a.view_mut()))?;",
        &["cannot borrow `a` as mutable because it is also borrowed as immutable"],
    ),
    Case::host(
        "a_buffer_freed_before_its_launch",
        "let call = scale(a.view(), 2.0, b.view_mut()); drop(a); stream.launch(Items::new(1), call)?;",
        &["cannot move out of `a` because it is borrowed"],
    ),
    Case::host(
        "blocks_for_a_kernel_of_items",
        "stream.launch(Blocks::new(1), scale(a.view(), 2.0, b.view_mut()))?;",
        &["expected `Blocks`, found `Items`"],
    ),
    Case::host("a_buffer_of_usize", "stream.upload(&[1usize])?;", &["`usize` can't be shared between host and device"]),
    Case::gpu(
        "a_reference_argument",
        "#[kernel] pub fn k(_: Index, _x: &[f32]) {}",
        &["`&[f32]` can't cross between host and device", USE_A_VIEW],
    ),
    Case::gpu(
        "a_pointer_argument",
        "#[kernel] pub fn k(_: Index, _x: *mut f32) {}",
        &["`*mut f32` can't cross between host and device", USE_A_VIEW],
    ),
    Case::gpu(
        "a_usize_argument",
        "#[kernel] pub fn k(_: Index, _x: usize) {}",
        &["`usize` can't cross between host and device", "use `u32`"],
    ),
    Case::gpu(
        "fields_that_are_not_plain_data",
        "#[derive(Clone, Copy, Portable)] #[repr(C)]
        pub struct S { a: &'static u8, b: *const u8, c: usize, d: bool, e: warpix_kernel::glam::Vec3A }",
        &[
            "`&'static u8` can't be shared",
            "`*const u8` can't be shared",
            "`usize` can't be shared",
            "`bool` can't be shared",
            "`Vec3A` can't be shared",
            STORE_AN_INDEX,
        ],
    ),
    Case::gpu(
        "a_nested_struct_without_the_derive",
        "#[derive(Clone, Copy)] pub struct Inner(u32);
        #[derive(Clone, Copy, Portable)] #[repr(C)] pub struct Outer([Inner; 2]);",
        &["`Inner` can't be shared", "add `#[derive(Clone, Copy, Portable)]`"],
    ),
    Case::gpu("no_repr", "#[derive(Clone, Copy, Portable)] pub struct S(u32);", &["add `#[repr(C)]` to `S`"]),
    Case::gpu(
        "a_packed_struct",
        "#[derive(Clone, Copy, Portable)] #[repr(C, packed)] pub struct S(u8, u32);",
        &["`S` can't be packed"],
    ),
    Case::gpu(
        "hidden_padding",
        "#[derive(Clone, Copy, Portable)] #[repr(C)] pub struct S { int: i32, double: f64 }
        #[derive(Clone, Copy, Portable)] #[repr(C)] pub struct T { long: u64, wide: u128 }",
        &["`S` has hidden padding before `double`", "`T` has hidden padding before `wide`"],
    ),
    Case {
        name: "hidden_padding_in_a_generic_struct",
        gpu: "#[derive(Clone, Copy, Portable)] #[repr(C)] pub struct S<T> { byte: u8, value: T }
        #[kernel] pub fn k(_: Index, _x: In<S<u32>>) {}",
        host: "",
        says: &["`S` has hidden padding before `value`"],
    },
    Case::gpu(
        "enums_with_data_or_in_buffers",
        "#[derive(Clone, Copy, Portable)] #[repr(u32)] pub enum A { One }
        #[derive(Clone, Copy, Argument)] #[repr(u32)] pub enum B { One(u32) }",
        &["only a struct can be `Portable`", "only enums without fields"],
    ),
    Case::gpu("writing_an_input", "#[kernel] pub fn k(i: Index, x: In<u32>) { x.set(i, 1) }", &["take an `Out`"]),
    Case::gpu(
        "indexing_with_brackets",
        "#[kernel] pub fn k(i: Index, x: Out<u32>) { x[i] = 1 }",
        &["`view.get(i)` and `view.set(i, value)`"],
    ),
    Case::gpu(
        "habits_from_the_host",
        "#[kernel] pub fn k(i: Index, x: Out<f32>) {
            let _ = (i + 1, vec![0], x.iter(), x.get(i).powi(2));
        }",
        &["`i.x` is", "a kernel has no heap", "loop over `0..view.len()`", "write `x * x`"],
    ),
    Case::gpu("no_index", "#[kernel] pub fn k(x: Out<u32>) { x.set(0, 1) }", &["first parameter is `i: Index`"]),
    Case::gpu("a_result", "#[kernel] pub fn k(i: Index) -> u32 { i.x }", &["write results to an `Out`"]),
    Case::gpu(
        "a_phase_inside_a_phase",
        "#[kernel] pub fn k(block: &mut Block) { block.for_each(2, |_| block.for_each(2, |_| ())) }",
        &["cannot borrow `*block` as mutable"],
    ),
    Case::gpu(
        "a_block_that_outlives_its_launch",
        "type Forever = Block<'static>;
        #[kernel] pub fn k(block: &mut Forever) { let _: Shared<'static, u8> = block.shared(1); }",
        &["requires that borrow lasts for `'static`"],
    ),
    Case::gpu(
        "a_float_method_of_the_standard_library",
        "#[kernel] pub fn k(i: Index, x: Out<f32>) { x.set(i, x.get(i).exp()) }",
        &["`math::exp(x)`"],
    ),
];

//! Definitions that are each fine on one side, and differ between the two.

use crate::Case;

pub static CASES: &[Case] = &[
    Case::gpu(
        "alignment_that_adds_padding",
        r#"#[derive(Clone, Copy, Portable)] #[repr(C)]
        #[cfg_attr(target_arch = "nvptx64", repr(align(512)))]
        pub struct Small { x: u32 }"#,
        &["`Small` has hidden padding at its end"],
    ),
    Case::gpu(
        "alignment_alone",
        r#"#[derive(Clone, Copy, Portable)] #[repr(C)]
        #[cfg_attr(target_arch = "nvptx64", repr(align(512)))]
        pub struct Table { x: [u8; 512] }"#,
        &[
            "`gpu::Table` differs between host and GPU",
            "512 bytes, aligned to 512",
        ],
    ),
    Case::gpu(
        "alignment_of_a_struct_of_views",
        r#"#[derive(Clone, Copy, Argument)] #[repr(C)]
        #[cfg_attr(target_arch = "nvptx64", repr(align(512)))]
        pub struct Views<'a> { x: In<'a, u8> }"#,
        &["`Views` is aligned to more than 16 bytes"],
    ),
    Case::gpu(
        "alignment_of_a_generic_struct",
        r#"#[derive(Clone, Copy, Argument)] #[repr(C)]
        #[cfg_attr(target_arch = "nvptx64", repr(align(16)))]
        pub struct Views<'a, T> { x: In<'a, T> }
        #[kernel] pub fn take(_: Index, _views: Views<u8>) {}"#,
        &[
            "`gpu::take` differs between host and GPU",
            "`_views: Views<u8>`",
        ],
    ),
    Case::gpu(
        "a_field_of_another_type_in_a_private_unused_struct",
        r#"mod private {
            #[derive(Clone, Copy, super::Portable)] #[repr(C)]
            struct Shift {
                #[cfg(target_arch = "nvptx64")] x: f32,
                #[cfg(not(target_arch = "nvptx64"))] x: u32,
            }
        }"#,
        &[
            "`gpu::private::Shift` differs between host and GPU",
            "field `x: f32` has another type",
        ],
    ),
    Case::gpu(
        "fields_in_another_order",
        r#"#[derive(Clone, Copy, Portable)] #[repr(C)]
        pub struct Size {
            #[cfg(target_arch = "nvptx64")] width: u32,
            height: u32,
            #[cfg(not(target_arch = "nvptx64"))] width: u32,
        }"#,
        &[
            "`gpu::Size` differs between host and GPU",
            "field `width: u32`",
        ],
    ),
    Case::gpu(
        "an_array_of_another_length",
        "#[derive(Clone, Copy, Portable)] #[repr(C)]
        pub struct Tile { x: [u8; PerDevice { gpu: 4, cpu: 8 }.here()] }",
        &["`gpu::Tile` differs between host and GPU", "4 bytes"],
    ),
    Case::gpu(
        "a_variant_of_another_value",
        "#[derive(Clone, Copy, Argument)] #[repr(u32)]
        pub enum Mode { Fast = PerDevice { gpu: 1, cpu: 2 }.here() }",
        &["`gpu::Mode` differs between host and GPU", "`Fast`"],
    ),
    Case::gpu(
        "a_view_of_other_elements",
        r#"#[cfg(target_arch = "nvptx64")] type Word = f32;
        #[cfg(not(target_arch = "nvptx64"))] type Word = u32;
        #[kernel] pub fn read(_: Index, _words: In<Word>) {}"#,
        &[
            "`gpu::read` differs between host and GPU",
            "parameter `_words: In<Word>`",
        ],
    ),
    Case::gpu(
        "a_block_of_another_size",
        "#[kernel] pub fn idle(_: &mut Block<{ PerDevice { gpu: 64, cpu: 32 }.here() }>) {}",
        &[
            "`gpu::idle` differs between host and GPU",
            "a block has 64 threads",
        ],
    ),
];

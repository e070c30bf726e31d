//! Writes the Rust that the host includes: the assertions, and the list of modules.

use std::collections::BTreeSet;

use crate::Error;
use crate::module::Module;
use crate::ptx::{Parameter, Ptx};
use crate::record::{Field, Kind, Record};

/// An expression that gives the modules, and compiles only if the host agrees with the device.
pub fn host_code(ptx: &Ptx, records: &[Record], modules: &[Module]) -> Result<String, Error> {
    let mut code = String::from("{\nuse ::warpix_runtime::__layout as layout;\n");
    // The compiler sees a crate's layouts only once something names it. The host may not name the
    // crates that its kernels depend on, which the kernels' crate brings in.
    let kernels = records
        .iter()
        .filter(|record| matches!(record.kind, Kind::Kernel { .. }));
    let crates: BTreeSet<_> = kernels
        .filter_map(|record| record.path.split("::").next())
        .collect();
    for name in crates {
        code += &format!("#[allow(unused_imports)] use ::{name} as _;\n");
    }

    let bits = ptx.address_bits;
    let message =
        format!("the PTX has {bits}-bit addresses, and the host's views hold another width");
    code += &format!("const _: () = assert!(layout::ADDRESS_BITS == {bits}, {message:?});\n");
    for record in records {
        code += &assertions(ptx, record)?;
    }

    code += "&[\n";
    for Module {
        kernel,
        entry,
        loops,
        ..
    } in modules
    {
        let ptx = format!("include_str!(concat!(env!(\"OUT_DIR\"), \"/ptx/{entry}.ptx\"))");
        code += &format!(
            "::warpix_runtime::Module {{ kernel: {kernel:?}, entry: {entry:?}, ptx: {ptx}, loops: {loops} }},\n"
        );
    }
    Ok(code + "]\n}\n")
}

fn assertions(ptx: &Ptx, Record { path, kind, fields }: &Record) -> Result<String, Error> {
    let mut code = format!(
        "const _: () = {{\nlet host = <layout::Name<{{ layout::key({path:?}) }}> as layout::Published<_>>::LAYOUT;\n"
    );
    let mut assert = |condition: String, on_gpu: String| {
        let message = format!(
            "`{path}` differs between host and GPU. On the GPU {on_gpu}. Give both sides one definition"
        );
        code += &format!(
            "assert!({condition}, {:?});\n",
            message.replace('{', "{{").replace('}', "}}")
        );
    };

    let part = if matches!(kind, Kind::Type { .. }) {
        "field"
    } else {
        "parameter"
    };
    assert(
        format!("host.fields.len() == {}", fields.len()),
        format!("it has {} {part}s", fields.len()),
    );
    for (
        index,
        Field {
            name,
            offset,
            size,
            align,
            digest,
        },
    ) in fields.iter().enumerate()
    {
        assert(
            format!("host.has_field({index}, {offset}, {size}, {align}, {digest})"),
            format!(
                "{part} `{name}` has another type, value or place: {size} bytes, aligned to {align}, at {offset}"
            ),
        );
    }
    match kind {
        Kind::Type { size, align } => assert(
            format!("host.size == {size} && host.align == {align}"),
            format!("it has {size} bytes, aligned to {align}"),
        ),
        Kind::Kernel {
            symbol, threads, ..
        } => {
            assert(
                format!("host.size == {threads}"),
                format!("a block has {threads} threads"),
            );
            // What the PTX declares is what the driver copies, whatever the compiler's records say.
            let parameters = ptx.entry(symbol)?.parameters()?;
            assert(
                format!("host.fields.len() + 1 == {}", parameters.len()),
                "its entry has other parameters".into(),
            );
            for (index, Parameter { size, align }) in parameters.iter().enumerate() {
                let host = index
                    .checked_sub(1)
                    .map_or("layout::HEADER".into(), |index| {
                        format!("host.fields[{index}]")
                    });
                assert(
                    format!("{host}.fits_parameter({size}, {align})"),
                    format!("its entry's `.param` {index} has {size} bytes, aligned to {align}"),
                );
            }
        }
    }
    Ok(code + "};\n")
}

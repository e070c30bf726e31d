//! What a kernel's entry needs that Rust has no words for.

use crate::ptx::words;

/// An entry of up to this many lines takes about as long to start as to run.
const SHORT: usize = 128;

/// Tells the driver's compiler the block's size, which Rust has no attribute for.
pub fn limit_threads(entry: &str, threads: u64, min_blocks: u64) -> String {
    let blocks = if min_blocks > 0 {
        format!(".minnctapersm {min_blocks}\n")
    } else {
        String::new()
    };
    entry.replacen("{\n", &format!(".maxntid {threads}, 1, 1\n{blocks}{{\n"), 1)
}

/// A panic handler can't see a kernel's parameters, so it reads its launch's slot from a shared
/// variable. Inlined, it can read the parameter itself, for free. Only a kernel that still makes
/// calls has to fill the variable.
pub fn connect_fault_slot(entry: &str, symbol: &str) -> String {
    let read = format!("ld.param.u64 slot, [{symbol}_param_0];");
    let entry = entry.replace("ld.shared.u64 slot, [warpix_fault_slot];", &read);
    if words(&entry).any(|word| word == "call" || word == "call.uni") {
        let fill = format!(
            "{{\n{{ .reg .b64 slot; {read} atom.shared.exch.b64 slot, [warpix_fault_slot], slot; }}\n"
        );
        return entry.replacen("{\n", &fill, 1);
    }
    entry
}

/// Lets each block of a short `Index` kernel do the work of several. A loop in Rust would cost
/// every such kernel registers, and only here is its length known.
pub fn loop_over_items(entry: &str, symbol: &str) -> Option<String> {
    // Only an `Index` is worked out from the block's width.
    if entry.lines().count() > SHORT || !entry.contains("%ntid.x") {
        return None;
    }
    let body = entry
        .replace("%ctaid.x", "%turn")
        .replace("\tret;", "\tbra $next_turn;");
    let start = "{\n.reg .b32 %turn;\nmov.u32 %turn, %ctaid.x;\n$turn:\n";
    let end = format!(
        "$next_turn:
{{ .reg .b32 step; .reg .b64 first, width; .reg .pred more;
mov.u32 step, %nctaid.x;
add.u32 %turn, %turn, step;
mov.u32 step, %ntid.x;
mul.wide.u32 first, %turn, step;
ld.param.u32 width, [{symbol}_param_0+8];
setp.lt.u64 more, first, width;
@more bra $turn; }}
ret;
}}
"
    );
    Some(body.strip_suffix("}\n")?.replacen("{\n", start, 1) + &end)
}

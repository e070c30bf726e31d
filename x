#!/bin/sh
# Runs cargo, once the standard library's source is there: the GPU build compiles `core` from it.
set -eu
cd "$(dirname "$0")"
source="$(rustc --print sysroot)/lib/rustlib/src"
if [ ! -d "$source/rust/library" ] && ! timeout 20 rustup component add rust-src; then
    # Where rustup has no network, conda-forge has the same files.
    cache="${XDG_CACHE_HOME:-$HOME/.cache}/warpix/rust-src"
    version="$(rustc --version | cut -d' ' -f2)"
    micromamba create -qy -p "$cache" -c conda-forge --no-deps "rust-src=$version"
    ln -sfn "$cache/lib/rustlib/src" "$source"
fi
exec cargo "$@"

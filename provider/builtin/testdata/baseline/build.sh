#!/bin/bash
# Builds the kinds of file that builtin reads and fixtures/ lacks. Needs clang and lld.
set -euo pipefail
cd "$(dirname "$0")"
PATH=$(dirname "$(readlink -f "$(command -v clang)")"):$PATH # lld-link is beside clang
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT

compile() { clang -fno-stack-protector -fno-builtin -fno-ident -O1 -c ../../../../fixtures/src/ledger.c -o "$tmp/ledger.o" "$@"; }
link() { ld.lld -z max-page-size=4096 "$tmp/ledger.o" -o "$@"; }

compile -target aarch64-linux-gnu -fPIC && link elf-arm64.so -shared
compile -target i686-linux-gnu -fPIC && link elf-x86.so -shared
compile -target armv7ve-linux-gnueabihf -DBARE && link elf-arm -e start
compile -target hexagon-linux-musl -DBARE && link elf-hexagon -e start --unresolved-symbols=ignore-all
# Its addresses are constants above 2 GiB, which the assembly spells as negative numbers.
compile -target x86_64-linux-gnu -fno-pic -mcmodel=kernel && link elf-x86_64-high -e main --image-base=0xffffffff80000000 --defsym={atoi,printf,puts}=main
compile -target x86_64-linux-gnu && cp "$tmp/ledger.o" elf-x86_64.o
compile -target aarch64-windows-msvc -DBARE && lld-link /entry:start /subsystem:console /timestamp:0 /out:pe-arm64.exe "$tmp/ledger.o"
chmod 644 elf-* pe-*

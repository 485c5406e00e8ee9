#!/bin/bash
# Builds the inputs of links_test.go and texts_test.go. Needs Debian's g++, clang, lld, llvm,
# gcc-mingw-w64-x86-64, gcc-aarch64-linux-gnu and libc6-dev-i386-cross.
set -euo pipefail
cd "$(dirname "$0")"
PATH=$(dirname "$(readlink -f "$(command -v clang)")"):$PATH # ld64.lld is beside clang
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT
small=-Wl,-z,noseparate-code,-z,max-page-size=4096
i386=${I386_LIB:-/usr/i686-linux-gnu/lib}

gcc -O2 $small calls.c -o calls
gcc -O2 $small -shared -fPIC calls.c -o calls.so
gcc -O2 $small -s -fno-plt calls.c -o calls-got-stripped
aarch64-linux-gnu-gcc -O2 $small -s -no-pie calls.c -o calls-arm64-stripped
gcc -O2 -m32 -c calls.c -o "$tmp/calls.o"
ld.lld -s -pie --allow-shlib-undefined "$i386"/{Scrt1.o,crti.o} "$tmp/calls.o" "$i386"/{libc.so.6,crtn.o} -o calls-x86-stripped
printf 'EXPORTS\nlaunch\nrelaunch\nforward\nlaunches DATA\nnap = kernel32.Sleep\n' > "$tmp/calls.def"
x86_64-w64-mingw32-gcc -O2 -s -shared -nostdlib -Dmain=start -e start -Wl,--no-insert-timestamp,--image-base=0x10000000 calls.c "$tmp/calls.def" -lmsvcrt -o calls.dll
clang -O2 -target x86_64-apple-macos11 -c calls.c -o "$tmp/calls.o"
ld64.lld -dylib -install_name calls.dylib -arch x86_64 -platform_version macos 11.0 11.0 -undefined dynamic_lookup "$tmp/calls.o" -o calls-stripped.dylib
llvm-strip calls-stripped.dylib
# Nothing lists or reaches the static function here.
echo 'int system(const char *); __attribute__((used)) static int lost(void) { return system("unreached") + 1; }' |
	gcc -O2 $small -s -shared -fPIC -nostdlib -fno-asynchronous-unwind-tables -xc - -o lost.so

gcc -O2 $small -shared -fPIC -nostdlib texts.c -o texts.so
clang -O2 $small -shared -fPIC -nostdlib texts.c -o texts-offsets.so
aarch64-linux-gnu-gcc -O2 $small -s -shared -fPIC -nostdlib texts.c -o texts-arm64.so
echo 'void show(const void *p) {} int main(void) {}' | gcc -O2 $small -fno-pie -no-pie texts.c -xc - -o texts-fixed

g++ -O2 $small -shared -fPIC -nostdlib handlers.cc -o handlers.so
strip handlers.so -o handlers-stripped.so
clang++ -O2 -m32 -fPIC -c handlers.cc -o "$tmp/handlers.o"
ld.lld -shared "$tmp/handlers.o" -o handlers-x86.so
chmod 644 calls calls-* texts-* ./*.so ./*.dll

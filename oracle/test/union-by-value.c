// A union is one field, so the report need not list a port that is one, though a member is a struct.
// RUN: clang -O0 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: rm-struct-check %t.ll --top=kernel --no-run
struct Wide { long first, second, third; };
union Either { struct Wide wide; char bytes[4]; };

long kernel(union Either given) { return given.wide.third; }

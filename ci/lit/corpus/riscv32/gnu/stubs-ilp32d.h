// Debian has no C library for riscv32. The headers of riscv64 serve both word sizes, but for this
// list of unimplemented functions, which may be empty.

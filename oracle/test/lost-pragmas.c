// A loop, a variable or a function that is left without its pragma is a finding.
// DEFINE: %{lying} = rm-struct-check %s --load-pass-plugin=%impostor --top=kernel --hardware --checks=pragmas
// RUN: env LIE=none %{lying}
// RUN: env LIE=drops=llvm.loop exits 1 %{lying} | FileCheck %s --check-prefix=LOOP
// RUN: env LIE=drops=hls.pragmas exits 1 %{lying} | FileCheck %s --check-prefix=VARIABLE
// RUN: env LIE=drops=hls.pragmas exits 1 %{lying} -DSTAGE | FileCheck %s --check-prefix=FUNCTION
struct Pair { short a; int b; };

int kernel(int n) {
#ifdef STAGE
  // FUNCTION: the function 'kernel' has lost '#pragma HLS latency'
#pragma HLS latency max=40
#endif
  struct Pair line[8];
  // VARIABLE: the variable 'line' has lost '#pragma HLS bind_storage' of line [[@LINE+1]]
#pragma HLS bind_storage variable=line type=ram_2p
  // LOOP: the loop that runs while the test at {{.*}}:[[@LINE+1]]:3 holds has lost '#pragma HLS pipeline'
  for (int i = 0; i < 8; i++) {
#pragma HLS pipeline
    line[i] = (struct Pair){i, n * i};
  }
  return line[n & 7].a + line[n & 3].b;
}

int main(void) { return kernel(2) != 6; }

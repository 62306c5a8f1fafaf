//===- Sweeps.h - Programs that grow along one dimension ------------------===//

#ifndef RMSTRUCT_BENCH_SUITE_SWEEPS_H
#define RMSTRUCT_BENCH_SUITE_SWEEPS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace rmstruct {

struct Sweep {
  llvm::StringRef Name;
  std::vector<int64_t> Sizes;
  /// A program whose length is at most linear in the size.
  std::string (*Source)(int64_t Size);
  /// Its extension gives the language.
  llvm::StringRef FileName = "workload.c";
  /// What the pass is told besides.
  std::vector<std::string> Parameters = {};
  /// The kernel of a program that has no `main`, which is given the form for hardware.
  llvm::StringRef Top = "";
};

llvm::ArrayRef<Sweep> sweeps();

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_SUITE_SWEEPS_H

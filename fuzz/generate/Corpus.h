//===- Corpus.h - A user's programs as the seeds of a campaign ------------===//

#ifndef RMSTRUCT_FUZZ_GENERATE_CORPUS_H
#define RMSTRUCT_FUZZ_GENERATE_CORPUS_H

#include "fuzz/generate/Programs.h"

#include <map>

namespace rmstruct {

/// The C, C++ and IR files in and below a folder. Each is a program, except a test bench, which
/// serves `NAME.c` if it is `NAME_tb.c`, or the whole folder if it is `testbench.c`.
class Corpus {
public:
  /// Fails if \p Folder has no program, or one whose `rm-struct:` comment does not parse.
  static llvm::Expected<Corpus> scan(llvm::StringRef Folder, llvm::ArrayRef<std::string> Flags);

  /// Adds each program again for each function that it defines, with that as the top, once with
  /// `hardware` and once without. One that does not compile stays as it is, to be counted.
  llvm::Error addEveryTop(bool KeepsWholePrograms);

  /// The `ProgramId::Generator` of each program. It changes with the program's text, so that an
  /// edited program is checked again.
  std::vector<std::string> names() const;
  const TestProgram &operator[](const std::string &Name) const { return Programs.at(Name); }

private:
  llvm::Error add(const std::string &Path, llvm::StringRef Relative,
                  llvm::ArrayRef<std::string> Flags);

  std::map<std::string, TestProgram> Programs;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_CORPUS_H

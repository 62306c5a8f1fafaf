//===- Examples.h - One kept input for each cause of not judging ----------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_EXAMPLES_H
#define RMSTRUCT_FUZZ_CAMPAIGN_EXAMPLES_H

#include "fuzz/campaign/Record.h"
#include "fuzz/triage/Failure.h"

namespace rmstruct {

struct Example {
  Unjudged Why;
  /// Its name, and for a program of a corpus its path too.
  std::string Program;
  std::string Message;
  std::string Folder;
};

/// Nothing if the campaign in \p CampaignFolder has kept none.
std::optional<Example> readExample(llvm::StringRef CampaignFolder, const Unjudged &Why);

/// Keeps the sources of \p Case, and the modules of \p Tried if there is one, unless \p Why has an
/// example already. Workers may call this at the same time.
llvm::Error keepExample(llvm::StringRef CampaignFolder, const Unjudged &Why,
                        llvm::StringRef Message, const Evidence &Case,
                        const Trial *Tried = nullptr);

/// Removes those that a killed worker has begun, so that the next one keeps its own.
void dropUnfinishedExamples(llvm::StringRef CampaignFolder);

/// Copies the examples that the campaign in \p To lacks.
llvm::Error mergeExamples(llvm::StringRef From, llvm::StringRef To);

/// As in "csmith-17", or "corpus.fifo.3fa2-1 (hls/fifo.c)".
std::string describeProgram(const ProgramId &Program, llvm::StringRef Family);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_EXAMPLES_H

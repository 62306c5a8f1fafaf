//===- Accesses.h - Loads, stores, fills and copies, piece by piece -------===//

#ifndef RMSTRUCT_REWRITE_ACCESSES_H
#define RMSTRUCT_REWRITE_ACCESSES_H

#include "rewrite/Joins.h"

namespace rmstruct {

class AccessRewriter : DraftWriter {
public:
  AccessRewriter(Draft &Code, Joins &Joined) : DraftWriter(Code), Joined(Joined) {}

  void rewriteAccess(const Access &A);

private:
  void keepAccess(const Access &A);
  bool redirect(const Access &A);
  void rewriteLoad(const Access &A, llvm::LoadInst &Old);
  void rewriteStore(const Access &A, llvm::StoreInst &Old);
  void
  forEachPart(const EmittedLocation &In, const Location &At, llvm::Instruction &Old,
              llvm::function_ref<void(const Span &, llvm::Type *, unsigned, llvm::Align)> Body);
  void rewriteFill(const Access &A, llvm::MemSetInst &Old);
  void rewriteCopy(const Access &A, llvm::MemTransferInst &Old);
  bool copyShortRun(const EmittedLocation &To, const Span &Target, const EmittedLocation &From,
                    const Span &Source, unsigned Sublane, const Offset &Length, bool MayOverlap);
  void copySpan(const EmittedLocation &To, const Span &Target, const EmittedLocation &From,
                const Span &Source, const Offset &Length, const llvm::MemTransferInst *Old);

  Joins &Joined;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_ACCESSES_H

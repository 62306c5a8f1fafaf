//===- Accesses.h - Loads, stores, fills and copies, piece by piece -------===//
//
// Each access reaches the bytes that it reached before, in the pieces that now hold
// them, and claims no more alignment than a piece has.
//
//   %v = load i64, ptr %p               %x = load i32, ptr %p.x
//                                       %y = load i32, ptr %p.y     ; %v is their join
//   memcpy(%to, %from, 8 * %n)          memcpy(%to.x, %from.x, 4 * %n), and so for y
//
//===----------------------------------------------------------------------===//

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

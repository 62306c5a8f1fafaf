//===- Pragmas.h - How IR holds `#pragma HLS` and the labels of loops -----===//
//
// Both are metadata, so they change nothing that a program does:
//
//   define void @f(ptr %in.x, ptr %in.y) !hls.pragmas !{!1}     ; also on globals
//     %line = alloca [8 x i32], !hls.pragmas !{!2}
//     br label %rows, !llvm.loop !0
//
//   !0 = distinct !{!0, !{!"hls.label", !"rows"}, !3}
//   !1 = !{!"hls.pragma", !"interface", !"in", !"k.c", i32 4, !"mode", !"axis"}
//   !2 = !{!"hls.pragma", !"array_partition", !"", !"k.c", i32 6, !"type", !"complete"}
//   !3 = !{!"hls.pragma", !"pipeline", !"", !"k.c", i32 8, !"ii", !"1", !"rewind", !""}
//
// A parameter can have no metadata, so its function holds its pragmas, by name.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_SUPPORT_PRAGMAS_H
#define RMSTRUCT_SUPPORT_PRAGMAS_H

#include "llvm/IR/Metadata.h"

#include <optional>
#include <string>
#include <vector>

namespace rmstruct {

struct Pragma {
  /// In lower case, and as Vitis spells it today: `data_pack` is "aggregate".
  std::string Name;
  /// In the source's order. Keys are in lower case, a constant is a decimal number, and a word such
  /// as `off` has an empty value. The `variable` or `port` that holds the pragma is not among them.
  std::vector<std::pair<std::string, std::string>> Options = {};
  /// On a function, the parameter or its member that is meant ("in", "in.tag"). On a global or a
  /// slot, the member (".tag"). Empty if the pragma is for all of what holds it.
  std::string Subject = {};
  std::string File = {};
  unsigned Line = 0;

  bool operator==(const Pragma &) const = default;

  std::optional<llvm::StringRef> option(llvm::StringRef Key) const;
  std::optional<uint64_t> number(llvm::StringRef Key) const;
  void set(llvm::StringRef Key, llvm::StringRef Value);
  /// Whether it is for the piece \p Path, which is spelled as `Subject` is.
  bool covers(llvm::StringRef Path) const;
  /// Makes it fit an array that has \p Count more dimensions in front.
  void addOuterDimensions(unsigned Count);
  /// What follows `#pragma HLS`, with \p Variable as its `variable` or `port` if that is given.
  std::string text(llvm::StringRef Variable = {}) const;

  llvm::MDNode *toMetadata(llvm::LLVMContext &Context) const;
  /// None if \p Node, which may be null, is something else.
  static std::optional<Pragma> fromMetadata(const llvm::Metadata *Node);
};

using Pragmas = std::vector<Pragma>;

/// The last of \p All that is called \p Name, or null.
const Pragma *findPragma(const Pragmas &All, llvm::StringRef Name);

/// All that the function, global or slot \p Holder has; none for any other value.
Pragmas pragmasOf(const llvm::Value &Holder);
/// Those of \p F itself, without those of its parameters.
Pragmas pragmasOfFunction(const llvm::Function &F);
/// Those of the parameter or port of \p F that is called \p Name, such as "in.x".
Pragmas pragmasOfPort(const llvm::Function &F, llvm::StringRef Name);
/// Those that the piece \p Path (".x") of the global or slot \p Whole is to have.
Pragmas pragmasOfPiece(const llvm::Value &Whole, llvm::StringRef Path);

/// Both do nothing unless \p Holder is a function, a global or a slot.
void setPragmas(llvm::Value &Holder, const Pragmas &All);
/// Skips each that \p Holder has already, and returns whether any was new.
bool addPragmas(llvm::Value &Holder, const Pragmas &More);

/// Makes \p F `noinline` if its pragmas need it to stay a function, and not if they say `inline`.
void setInliningByPragmas(llvm::Function &F);

/// Lists \p P in \p M, for the tool to warn of. \p Why completes "is ignored: ".
void ignorePragma(llvm::Module &M, const Pragma &P, const llvm::Twine &Why);
/// Removes that list.
std::vector<std::pair<Pragma, std::string>> takeIgnoredPragmas(llvm::Module &M);

/// \p LoopID is the `llvm.loop` of a loop's back edge, or null.
Pragmas pragmasOfLoop(const llvm::MDNode *LoopID);
/// Empty if the source gave the loop no label.
llvm::StringRef labelOfLoop(const llvm::MDNode *LoopID);
/// A new ID for the loop of \p LoopID, which also has \p More and, unless it is empty, \p Label.
llvm::MDNode *describeLoop(llvm::MDNode &LoopID, const Pragmas &More, llvm::StringRef Label);
/// Inlining gives each back edge of a loop its own copy of the ID, and folding may leave one on a
/// branch that no longer repeats. This mends both for the loops that have pragmas or a label.
void settleLoopIDs(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_PRAGMAS_H

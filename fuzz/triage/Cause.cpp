//===- Cause.cpp - When two failures are the same fault -------------------===//
//
// A cause must be the same for each program that shows a fault, and differ for a second fault of
// the same pass. A crash or a false claim has a signature for that. A plain mismatch is told by
// what the culprit does to the reduced module. The built-in rm-struct rewrites all of it, so its
// mismatches are told by the constructs that are left.
//
//===----------------------------------------------------------------------===//

#include "fuzz/triage/Cause.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace rmstruct {

/// So few changes in a whole program are the fault, and not the pass's other work.
static constexpr size_t FewChanges = 3;

bool Cause::hasCulpritOf(const Cause &Other) const {
  return Outcome == Other.Outcome && Culprit == Other.Culprit &&
         (Culprit.empty() || Pipeline == Other.Pipeline || Lead == Other.Lead);
}

bool Cause::isToldByChanges() const {
  return Signature.empty() && !Changes.empty() &&
         (Size != Extent::Whole || Changes.size() <= FewChanges);
}

ArrayRef<std::string> Cause::marks() const {
  if (isToldByChanges())
    return Changes;
  // Without a reduction the constructs say what the program has, not what the fault needs.
  return Size == Extent::Whole ? ArrayRef<std::string>() : ArrayRef(Constructs);
}

/// Whether a minimal module that keeps \p Construct, beside all that some fault needs, has a fault
/// of its own. The others are often left over.
static bool isTelling(StringRef Construct, bool Loosely) {
  if (Loosely)
    return Construct.starts_with("call of ") ||
           is_contained({"byte offset", "heap", "optimisation afterwards", "own allocator"},
                        Construct);
  return !is_contained(
      {"argument", "run-time index", "shift", "sign extension", "store", "stored pointer"},
      Construct);
}

bool Cause::explains(const Cause &Other) const {
  if (!hasCulpritOf(Other))
    return false;
  // One wrong edit may show as another output in this program, and as a false claim in that.
  if (isToldByChanges() && !Other.Changes.empty())
    return Other.Size == Extent::Minimal || !Other.Signature.empty()
               ? Other.Changes == Changes
               : std::ranges::includes(Other.Changes, Changes);
  const ArrayRef<std::string> Needed =
      Size == Extent::Whole ? ArrayRef<std::string>() : ArrayRef(Constructs);
  if (Signature != Other.Signature || !std::ranges::includes(Other.Constructs, Needed))
    return false;
  if (Other.Size != Extent::Minimal)
    return true;
  // A fault that needs nothing special would otherwise swallow every other.
  if (Needed.empty())
    return Other.Constructs.empty();
  // Where changes are known, only a finding of such a release is held against the constructs.
  auto IsTelling = [&](StringRef Construct) {
    return isTelling(Construct, Other.GroupsLoosely || !Other.Changes.empty());
  };
  return count_if(Needed, IsTelling) == count_if(Other.Constructs, IsTelling);
}

/// Whether \p Test holds for \p All, or for one of its smaller subsets. There is a limit, since
/// each one tried is a chance for two hashes to agree by accident.
static bool anySubset(const std::vector<std::string> &All,
                      function_ref<bool(const std::vector<std::string> &)> Test) {
  unsigned Tries = 1024;
  for (size_t Count = 0; Count < All.size() && Tries > 0; ++Count) {
    std::vector<char> IsMember(All.size());
    std::fill_n(IsMember.begin(), Count, true);
    do {
      std::vector<std::string> Subset;
      for (const auto &[Item, IsIn] : zip(All, IsMember))
        if (IsIn)
          Subset.push_back(Item);
      if (Test(Subset))
        return true;
    } while (--Tries > 0 && std::ranges::prev_permutation(IsMember).found);
  }
  return Test(All);
}

bool Cause::isExplainedBy(StringRef Id) const {
  if (Id.rsplit('-').first != nameOf(Outcome))
    return false;
  // Stored IDs may be from before causes had a culprit, or crashes in LLVM a frame of LLVM's.
  const bool IsInLLVM = Signature.starts_with("llvm::") || Signature.starts_with("libLLVM");
  if (Id == Cause{Outcome, Signature, Constructs}.id() ||
      (IsInLLVM &&
       Id == Cause{Outcome, "rmstruct::PassRunner::Workbench::run", {}, Culprit, Pipeline, Pipeline}
                 .id()))
    return true;
  return any_of(std::array{Lead, Pipeline}, [&](const std::string &Way) {
    auto IsIt = [&](const Cause &Known) { return Known.id() == Id && Known.explains(*this); };
    return anySubset(Changes,
                     [&](const auto &Some) {
                       return IsIt({Outcome, "", {}, Culprit, Pipeline, Way, Some});
                     }) ||
           anySubset(Constructs, [&](const auto &Some) {
             return IsIt({Outcome, Signature, Some, Culprit, Pipeline, Way});
           });
  });
}

std::string hashedName(StringRef Kind, StringRef Text) {
  return Kind.str() + "-" + utohexstr(xxh3_64bits(Text) >> 40, /*LowerCase=*/true, /*Width=*/6);
}

std::string Cause::id() const {
  return hashedName(nameOf(Outcome), Signature + "\n" + join(marks(), ",") +
                                         (Culprit.empty() ? "" : "\n" + Culprit + "\n" + Lead));
}

std::string Cause::title() const {
  const std::string Text = nameOf(Outcome).str() + (Signature.empty() ? "" : ": " + Signature);
  if (isToldByChanges() && Changes.size() <= FewChanges)
    return Text + " with a pass that " + join(Changes, ", ");
  return Constructs.empty() || Size == Extent::Whole ? Text
                                                     : Text + " with " + join(Constructs, ", ");
}

json::Value toJSON(const Cause &Why) {
  return json::Object{{"verdict", Why.Outcome},       {"signature", toJSONText(Why.Signature)},
                      {"constructs", Why.Constructs}, {"culprit", Why.Culprit},
                      {"pipeline", Why.Pipeline},     {"lead", Why.Lead},
                      {"changes", Why.Changes},       {"size", static_cast<int>(Why.Size)},
                      {"loose", Why.GroupsLoosely}};
}

bool fromJSON(const json::Value &Value, Cause &Why, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  int Size = 0;
  const bool IsComplete =
      Fields && Fields.map("verdict", Why.Outcome) && Fields.map("signature", Why.Signature) &&
      Fields.map("constructs", Why.Constructs) && Fields.map("culprit", Why.Culprit) &&
      Fields.map("pipeline", Why.Pipeline) && Fields.map("lead", Why.Lead) &&
      Fields.map("changes", Why.Changes) && Fields.map("size", Size) &&
      Fields.map("loose", Why.GroupsLoosely);
  Why.Size = static_cast<Extent>(Size);
  return IsComplete;
}

} // namespace rmstruct

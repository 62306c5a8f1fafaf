//===- Identity.cpp - What tells a finding in another campaign ------------===//

#include "fuzz/campaign/Identity.h"

using namespace llvm;

namespace rmstruct {

bool Identity::isSameAs(const Identity &Other) const {
  // Without a culprit, neither a cause nor an ID tells pipelines apart.
  if (cause().Culprit.empty() || Other.cause().Culprit.empty())
    return cause().Pipeline == Other.cause().Pipeline &&
           (answersTo(Other.Id) || Other.answersTo(Id));
  // The signature of a crash in LLVM has not always been the same.
  if (cause().Outcome == Verdict::PassCrash && cause().hasCulpritOf(Other.cause()) &&
      (answersTo(Other.Id) || Other.answersTo(Id)))
    return true;
  return Id == Other.Id || any_of(Causes, [&](const Cause &Own) {
           return any_of(Other.Causes, [&](const Cause &Theirs) {
             return Own.explains(Theirs) || Theirs.explains(Own);
           });
         });
}

bool Identity::answersTo(StringRef Given) const {
  return Given == Id || is_contained(FormerIds, Given) ||
         any_of(Causes, [&](const Cause &Why) { return Why.isExplainedBy(Given); });
}

json::Value toJSON(const Identity &Who) {
  return json::Object{{"id", Who.Id}, {"former_ids", Who.FormerIds}, {"causes", Who.Causes}};
}

bool fromJSON(const json::Value &Value, Identity &Who, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("id", Who.Id) && Fields.map("former_ids", Who.FormerIds) &&
         Fields.map("causes", Who.Causes) && !Who.Causes.empty();
}

} // namespace rmstruct

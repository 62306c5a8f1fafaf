//===- Aggregation.cpp - Make each element of a variable one integer ------===//

#include "hardware/widths/Aggregation.h"

#include "analysis/objects/Variables.h"
#include "hardware/widths/Recoding.h"
#include "support/SourceNames.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

Error joinFields(Kernel &K, const AggregateRequest &Request, SmallVectorImpl<Memory *> &Fields) {
  sort(Fields, [](const Memory *A, const Memory *B) { return A->Position < B->Position; });
  const bool IsLifted =
      any_of(Fields, [](const Memory *Own) { return Own->Is == Memory::Role::Lifted; });
  SmallVector<Member, 8> Members;
  std::vector<BitRange> Ranges;
  uint64_t Width = 0;
  for (Memory *Own : Fields) {
    if (IsLifted && isa<AllocaInst>(Own->Storage))
      Own = K.Known.find(K.Known.lift(*cast<AllocaInst>(Own->Storage)));
    const uint64_t Bits = stripArrays(Own->Type)->getPrimitiveSizeInBits();
    const auto Accesses = changeableAccesses(*Own);
    if (Bits == 0)
      return Request.refuse("'" + Own->name() + "' is a pointer");
    if (!Accesses)
      return Request.refuse("the extent of '" + Own->name() +
                            "' is unknown, or its address leaves the kernel");
    if (any_of(*Accesses, [](const ElementAccess &Access) { return Access.At->isVolatile(); }))
      return Request.refuse("'" + Own->name() + "' is volatile");
    const auto Dimensions = dimensionsOf(Own->Type);
    uint64_t Room = Request.roomFor(Bits);
    Members.push_back({Own, Width, static_cast<int64_t>(Room)});
    for (const uint64_t Count : drop_begin(Dimensions, Own->OuterRank))
      Room *= Count;
    Ranges.push_back(
        {StringRef(Own->Code.Path).ltrim('.').str(), Width, Room - Request.roomFor(Bits) + Bits});
    Width += Room;
    if (Width > MaxWordWidth)
      return Request.refuse("an element has more than " + Twine(MaxWordWidth) + " bits");
  }
  joinMemories(K, Members, Members.front().From->OuterRank, Width, {}).Fields = std::move(Ranges);
  return Error::success();
}

} // namespace

AggregateRequest::AggregateRequest(StringRef Text)
    : Name(Text), InBytes(Name.consume_back(":byte")) {}

bool AggregateRequest::names(const Memory &Own) const {
  return Own.Owner == Name || (Own.Planned && Own.Planned->sourceName() == Name);
}

Error AggregateRequest::refuse(const Twine &Cause) const {
  return createStringError("--aggregate=" + Name + " cannot apply: " + Cause);
}

std::optional<AggregateRequest> requestFor(const Options &Opts, const Memory &Own) {
  for (const std::string &Text : Opts.Aggregates)
    if (const AggregateRequest Request(Text); Request.names(Own))
      return Request;
  return std::nullopt;
}

Error aggregateMemories(Kernel &K) {
  for (const std::string &Text : K.Opts.Aggregates) {
    const AggregateRequest Request(Text);
    if (any_of(K.Known.all(), [&](const Memory &Own) { return Request.names(Own); }))
      continue;
    std::vector<std::string> Candidates;
    for (const Memory &Own : K.Known.all())
      if (Own.Declared)
        Candidates.push_back(Own.Planned ? Own.Planned->sourceName() : Own.Owner);
    return noMatch("--aggregate=" + Text, "port or variable of the kernel", std::move(Candidates));
  }
  MapVector<unsigned, SmallVector<Memory *, 8>> Variables;
  for (Memory *Own : K.Known.live())
    if (!Own->Carried && requestFor(K.Opts, *Own) && (!Own->Spare || K.uses(*Own)))
      Variables[Own->Instance].push_back(Own);
  for (auto &Fields : make_second_range(Variables)) {
    const AggregateRequest Request = *requestFor(K.Opts, *Fields.front());
    if (const Variable *Var = Fields.front()->Planned; Var && (Var->isPacked() || Var->Merged))
      return Request.refuse("it is not split");
    if (Error Failure = joinFields(K, Request, Fields))
      return Failure;
  }
  if (!Variables.empty())
    K.simplify();
  return Error::success();
}

} // namespace rmstruct

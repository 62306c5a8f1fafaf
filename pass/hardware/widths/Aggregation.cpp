//===- Aggregation.cpp - Make each element of a variable one integer ------===//

#include "hardware/widths/Aggregation.h"

#include "analysis/objects/Variables.h"
#include "hardware/widths/Recoding.h"
#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "support/SourceNames.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Debug info may be cyclic.
constexpr unsigned MaxAggregateDepth = 256;

/// One memory as a field of the member that is aggregated, or of its whole variable.
struct LocatedField : AggregateField {
  /// The dimensions that the aggregate keeps.
  unsigned Rank = 0;
  /// The bits of one of its elements in the source; 0 without debug info.
  uint64_t Size = 0;
};

LocatedField locate(const Memory &Own, StringRef Member, const DataLayout &DL) {
  LocatedField Field;
  Type *Scalar = stripArrays(Own.Type);
  Field.Bits = Scalar->getPrimitiveSizeInBits();
  Field.Rank = Own.OuterRank;
  Field.Start = Own.Start;
  const DIType *Type = stripArrayTypes(Own.Declared);
  std::string Path;
  uint64_t At = Own.Start;
  for (unsigned Depth = 0; Type && Depth < MaxAggregateDepth; ++Depth) {
    if (Path == Member && Field.Size == 0) {
      Field.Rank += std::exchange(Field.Strides, {}).size();
      Field.Start = At;
      Field.Size = Type->getSizeInBits();
    }
    const auto Members = dataMembersOf(Type);
    const auto Inner = find_if(reverse(Members), [&](const DIDerivedType *Candidate) {
      return Candidate->getOffsetInBits() <= At;
    });
    if (Inner == Members.rend())
      break;
    Path += pathOfMember(**Inner);
    At -= (*Inner)->getOffsetInBits();
    Type = stripQualifiers((*Inner)->getBaseType());
    uint64_t Stride = Type ? Type->getSizeInBits() : 0;
    for (const uint64_t Count : consumeDimensions(Type))
      Field.Strides.push_back(Stride /= std::max<uint64_t>(Count, 1));
  }
  const auto Dimensions = dimensionsOf(Own.Type);
  Field.Rank = std::min<unsigned>(Field.Rank, Dimensions.size());
  Field.Dimensions.assign(Dimensions.begin() + Field.Rank, Dimensions.end());
  // The words of a union lie side by side.
  Field.Strides.resize(Field.Dimensions.size(), DL.getTypeAllocSizeInBits(Scalar));
  StringRef Inside = Own.Code.Path;
  Inside.consume_front(Member);
  Field.Path = Inside.ltrim('.');
  return Field;
}

/// Empty if \p Own can become a part of a word.
std::string whyNotJoinable(const Memory &Own) {
  const auto Accesses = changeableAccesses(Own);
  if (Own.Planned && (Own.Planned->isPacked() || Own.Planned->Merged))
    return "it is not split";
  if (stripArrays(Own.Type)->getPrimitiveSizeInBits() == 0)
    return "'" + Own.name() + "' is a pointer";
  if (!Accesses)
    return "the extent of '" + Own.name() + "' is unknown, or its address leaves the kernel";
  if (any_of(*Accesses, [](const ElementAccess &Access) { return Access.At->isVolatile(); }))
    return "'" + Own.name() + "' is volatile";
  return "";
}

Error joinFields(Kernel &K, const AggregateRequest &Request, SmallVectorImpl<Memory *> &Parts) {
  sort(Parts, [](const Memory *A, const Memory *B) { return A->Position < B->Position; });
  const bool IsLifted =
      any_of(Parts, [](const Memory *Own) { return Own->Is == Memory::Role::Lifted; });
  const std::string Path = Request.Written ? Request.Written->Subject : "";
  std::vector<AggregateField> Fields;
  for (Memory *&Own : Parts) {
    if (IsLifted && isa<AllocaInst>(Own->Storage))
      Own = K.Known.find(K.Known.lift(*cast<AllocaInst>(Own->Storage)));
    if (const std::string Cause = whyNotJoinable(*Own); !Cause.empty())
      return Request.refuse(K.M, Cause);
    Fields.push_back(locate(*Own, Path, K.DL));
  }
  const LocatedField First = locate(*Parts.front(), Path, K.DL);
  Expected<AggregateLayout> Layout = Request.layOut(Fields, First.Size);
  if (!Layout)
    return Request.refuse(K.M, toString(Layout.takeError()));
  SmallVector<Member, 8> Members;
  Pragmas OfAll;
  for (auto [Own, Range, Place] : zip_equal(Parts, Layout->Ranges, Layout->Places)) {
    Members.push_back({Own, Range.Low, static_cast<int64_t>(Place.Step), Place.Room});
    append_range(OfAll, Own->Directives);
  }
  Memory &Joined =
      joinMemories(K, Members, First.Rank, Layout->Width, {Encoding::Kind::Exact, Path, {}});
  Joined.Fields = std::move(Layout->Ranges);
  addPragmas(*Joined.Storage, OfAll);
  Joined.Directives = pragmasOf(*Joined.Storage);
  return Error::success();
}

/// The fields where C has them. Each scalar takes in the padding behind it, so that to write all
/// fields is to write the whole word.
Expected<AggregateLayout> layOutAsInSource(ArrayRef<AggregateField> Fields, uint64_t Size) {
  if (Size == 0)
    return createStringError("without debug info its padding is not known");
  AggregateLayout Layout = {{}, {}, Size};
  std::vector<std::pair<uint64_t, size_t>> Starts = {{Size, Fields.size()}};
  for (const auto [Number, Field] : enumerate(Fields)) {
    uint64_t Count = 1;
    uint64_t Step = 0;
    for (const auto [Extent, Stride] : reverse(zip_equal(Field.Dimensions, Field.Strides))) {
      Step = Count == 1 ? Stride : Step;
      if (Extent > 1 && Stride != Count * Step)
        return createStringError("the elements of '" + Field.Path + "' are not evenly spaced");
      Count = SaturatingMultiply(Count, Extent);
    }
    for (const uint64_t Index : seq(std::min(Count, Size + 1)))
      Starts.emplace_back(Field.Start + Index * Step, Number);
    Layout.Ranges.push_back({Field.Path, Field.Start, (Count - 1) * Step + Field.Bits});
    Layout.Places.push_back({Step, Size});
  }
  sort(Starts);
  for (const auto [Own, Next] : zip(Starts, drop_begin(Starts))) {
    if (Own.second == Fields.size() || Next.first - Own.first < Fields[Own.second].Bits)
      return createStringError("its fields share bits, or come apart in registers");
    uint64_t &Room = Layout.Places[Own.second].Room;
    Room = std::min(Room, Next.first - Own.first);
  }
  return Layout;
}

} // namespace

AggregateRequest::AggregateRequest(StringRef Text) : Name(Text) {
  if (Name.consume_back(":byte"))
    Mode = Compaction::Byte;
  else if (Name.consume_back(":none"))
    Mode = Compaction::None;
  else
    Name.consume_back(":bit");
}

AggregateRequest::AggregateRequest(const Pragma &Written)
    : Mode(AggregateRequest(":" + Written.option("compact").value_or("").str()).Mode),
      Written(Written) {}

bool AggregateRequest::names(const Memory &Own) const {
  return Own.Owner == Name || (Own.Planned && Own.Planned->sourceName() == Name);
}

Expected<AggregateLayout> AggregateRequest::layOut(ArrayRef<AggregateField> Fields,
                                                   uint64_t Size) const {
  auto TooWide = [] {
    return createStringError("an element has more than " + Twine(MaxWordWidth) + " bits");
  };
  if (Mode == Compaction::None)
    return Size > MaxWordWidth ? TooWide() : layOutAsInSource(Fields, Size);
  AggregateLayout Layout;
  for (const AggregateField &Field : Fields) {
    const uint64_t Room = alignTo(Field.Bits, Mode == Compaction::Byte ? 8 : 1);
    uint64_t All = Room;
    for (const uint64_t Count : Field.Dimensions)
      All = SaturatingMultiply(All, Count);
    if (All > MaxWordWidth - Layout.Width)
      return TooWide();
    Layout.Ranges.push_back({Field.Path, Layout.Width, All - Room + Field.Bits});
    Layout.Places.push_back({Room, Room});
    Layout.Width += All;
  }
  if (Written && Written->option("byte_pad") && !Fields.empty()) {
    const uint64_t Padding = offsetToAlignment(Layout.Width, Align(8));
    Layout.Width += Padding;
    Layout.Places.back().Room += Fields.back().Dimensions.empty() ? Padding : 0;
  }
  return Layout;
}

Error AggregateRequest::refuse(Module &M, const Twine &Cause) const {
  if (!Written)
    return createStringError("--aggregate=" + Name + " cannot apply: " + Cause);
  ignorePragma(M, *Written, Cause);
  return Error::success();
}

std::optional<AggregateRequest> requestFor(const Options &Opts, const Memory &Own) {
  for (const std::string &Text : Opts.Aggregates)
    if (const AggregateRequest Request(Text); Request.names(Own))
      return Request;
  auto Applies = [&](const Pragma &P, StringRef Name) {
    return P.Name == Name && (!Own.isPort() || P.covers(Own.Code.Path));
  };
  // A struct that is disaggregated may still have members that are aggregated.
  auto IsUndone = [&](const Pragma &P) {
    return any_of(Own.Directives, [&](const Pragma &Other) {
      return Applies(Other, "disaggregate") && Other.Subject.size() >= P.Subject.size();
    });
  };
  // That of the outermost member counts. A number is one word already.
  const Pragma *Outermost = nullptr;
  for (const Pragma &P : Own.Directives)
    if (Applies(P, "aggregate") && !IsUndone(P) &&
        (!Outermost || P.Subject.size() < Outermost->Subject.size()))
      Outermost = &P;
  if (!Outermost || (Own.Declared && !describesStruct(Own.Declared)))
    return std::nullopt;
  return AggregateRequest(*Outermost);
}

Error aggregateMemories(Kernel &K) {
  for (const std::string &Text : K.Opts.Aggregates) {
    const AggregateRequest Request(Text);
    if (any_of(K.Known.all(), [&](const Memory &Own) { return Request.names(Own); }))
      continue;
    std::vector<std::string> Candidates;
    for (const Memory &Own : K.Known.all())
      if (Own.Declared && !isTemporary(Own.Owner) && !isLibraryFile(Own.Line.File))
        Candidates.push_back(Own.Planned ? Own.Planned->sourceName() : Own.Owner);
    return noMatch("--aggregate=" + Text, "port or variable of the kernel", std::move(Candidates));
  }
  std::map<std::pair<unsigned, std::string>, SmallVector<Memory *, 8>> Variables;
  for (Memory *Own : K.Known.live())
    if (const auto Request = requestFor(K.Opts, *Own);
        Request && !Own->Carried && (!Own->Spare || K.uses(*Own)))
      Variables[{Own->Instance, Request->Written ? Request->Written->Subject : ""}].push_back(Own);
  for (auto &Fields : make_second_range(Variables))
    if (Error Failure = joinFields(K, *requestFor(K.Opts, *Fields.front()), Fields))
      return Failure;
  if (!Variables.empty())
    K.simplify();
  return Error::success();
}

} // namespace rmstruct

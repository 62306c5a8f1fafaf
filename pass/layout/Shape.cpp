//===- Shape.cpp - A variable as a tree of fields and arrays --------------===//

#include "layout/Shape.h"

#include "layout/Offset.h"
#include "support/AddressSpaces.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

Type *replaceScalar(Type *Whole, Type *Scalar) {
  if (!Whole->isArrayTy())
    return Scalar;
  return ArrayType::get(replaceScalar(Whole->getArrayElementType(), Scalar),
                        Whole->getArrayNumElements());
}

std::string pathOf(const Field &F) { return F.Name.empty() ? "" : "." + F.Name; }

void collectLeaves(const Shape *Node, Leaf Above, std::vector<Leaf> &Leaves) {
  Above.Path += Node->Suffix;
  if (Node->isLeaf()) {
    Above.Node = Node;
    return Leaves.push_back(std::move(Above));
  }
  if (Node->isArray()) {
    Above.Dimensions.append(Node->Dimensions);
    return collectLeaves(Node->Element, std::move(Above), Leaves);
  }
  for (const Field &F : Node->Fields)
    collectLeaves(F.Type,
                  {nullptr, Above.Start + F.Offset, Above.Path + pathOf(F), Above.Dimensions},
                  Leaves);
}

/// Nested records are spliced in, since nesting does not show in the pieces.
void appendLayouts(const Shape &Record, std::vector<int64_t> &Key) {
  for (const Field &F : Record.Fields) {
    if (F.Type->isRecord())
      appendLayouts(*F.Type, Key);
    else
      Key.push_back(F.Type->Layout);
  }
}

int64_t endOf(const Field &F) { return F.Offset + F.Type->Size; }

} // namespace

Type *wordsType(LLVMContext &Context, uint64_t Size, uint64_t MaxWord) {
  const uint64_t Word = Size == 0 ? 1 : MinAlign(Size, MaxWord);
  Type *Integer = IntegerType::get(Context, Word * 8);
  return Size == Word ? Integer : ArrayType::get(Integer, Size / Word);
}

Type *Leaf::pieceType(Type *Element) const {
  Type *Piece = Element ? replaceScalar(Node->Type, Element) : Node->Type;
  for (uint64_t Count : reverse(Dimensions))
    Piece = ArrayType::get(Piece, Count);
  return Piece;
}

const Field &Shape::fieldAt(int64_t At) const {
  return *std::prev(partition_point(Fields, [&](const Field &F) { return F.Offset <= At; }));
}

const Field &Shape::fieldWithLeaf(unsigned Index) const {
  return *std::prev(partition_point(Fields, [&](const Field &F) { return F.FirstLeaf <= Index; }));
}

static bool isFoundIn(const Shape &Part, int64_t At, const Shape *Whole) {
  if (Part.IsPadding)
    return true;
  if (Part.isRecord())
    return all_of(Part.Fields,
                  [&](const Field &F) { return isFoundIn(*F.Type, At + F.Offset, Whole); });
  while (Whole->isRecord()) {
    const Field &Inner = Whole->fieldAt(At);
    At -= Inner.Offset;
    Whole = Inner.Type;
  }
  return At == 0 && Whole->Layout == Part.Layout;
}

bool Shape::isPrefixOf(const Shape &Whole) const {
  return Layout == Whole.Layout || (Size <= Whole.Size && isFoundIn(*this, 0, &Whole));
}

ArrayRef<Leaf> Shape::leaves() const {
  if (Leaves.empty())
    collectLeaves(this, {nullptr, 0, "", {}}, Leaves);
  return Leaves;
}

const Shape *ShapeTable::intern(Shape Made) {
  std::vector<int64_t> Key = {static_cast<int64_t>(Made.Form), Made.Size};
  if (Made.NumLeaves > Shape::MaxLeaves)
    Key.push_back(-static_cast<int64_t>(Shapes.size()));
  else if (Made.isLeaf())
    Key.insert(Key.end(), {Made.HasPointers, static_cast<int64_t>(Made.Alignment.value())});
  else if (Made.isArray())
    Key.insert(Key.end(), {Made.IsOpen, Made.Element->Layout});
  else
    appendLayouts(Made, Key);
  Made.Layout = Layouts.try_emplace(std::move(Key), Layouts.size()).first->second;
  return &Shapes.emplace_back(std::move(Made));
}

Shape ShapeTable::leaf(Type *Type) const {
  Shape Made;
  Made.Type = Type;
  Made.Size = DL.getTypeAllocSize(Type).getFixedValue();
  Made.Alignment = DL.getABITypeAlign(Type);
  // A slot must be able to hold an index in the place of its pointer.
  Made.HasPointers = isWordPointer(stripArrays(Type), DL) && Made.Size > 0;
  return Made;
}

const Shape *ShapeTable::withSuffix(const Shape *Original, std::string Suffix) {
  Shape Made = *Original;
  Made.Suffix = std::move(Suffix);
  Made.Leaves.clear();
  return intern(std::move(Made));
}

const Shape *ShapeTable::scalar(Type *Type) {
  const Shape *&Known = Scalars[Type];
  if (!Known)
    Known = intern(leaf(Type));
  return Known;
}

const Shape *ShapeTable::opaque(int64_t Size) {
  Type *Words = wordsType(Context, Size);
  // An odd data layout may give an integer more room than its bits need.
  return scalar(static_cast<int64_t>(DL.getTypeAllocSize(Words)) == Size
                    ? Words
                    : wordsType(Context, Size, 1));
}

const Shape *ShapeTable::padding(int64_t Size, StringRef Suffix) {
  Shape Made = leaf(wordsType(Context, Size, 1));
  Made.IsPadding = true;
  Made.Suffix = Suffix;
  return intern(std::move(Made));
}

static Field paddingAt(int64_t Offset, const Shape *Gap) {
  return {Offset, Gap, "pad" + std::to_string(Offset)};
}

Field ShapeTable::likelyPadding(int64_t Offset, int64_t Size) {
  Shape Made = *padding(Size);
  Made.MayBeMember = true;
  return paddingAt(Offset, intern(std::move(Made)));
}

/// A derived class may put its members into the tail padding of its base.
const Shape *ShapeTable::withoutTail(const Shape *Whole, int64_t Size) {
  if (!Whole->isRecord() || Size <= 0)
    return nullptr;
  std::vector<Field> Kept;
  for (Field F : Whole->Fields) {
    if (F.Type->IsPadding)
      continue;
    if (endOf(F) > Size)
      F.Type = withoutTail(F.Type, Size - F.Offset);
    if (!F.Type)
      return nullptr;
    Kept.push_back(std::move(F));
  }
  return record(std::move(Kept), Size);
}

std::vector<Field> ShapeTable::separate(std::vector<Field> Fields) {
  erase_if(Fields, [](const Field &F) {
    return (F.Type->IsPadding && !F.Type->MayBeMember) || F.Type->Size == 0;
  });
  sort(Fields, [](const Field &A, const Field &B) {
    return std::tie(A.Offset, A.Name) < std::tie(B.Offset, B.Name);
  });
  std::vector<Field> Apart;
  for (Field &F : Fields) {
    if (!Apart.empty() && endOf(Apart.back()) > F.Offset) {
      Field &Last = Apart.back();
      const Shape *Shorter = withoutTail(Last.Type, F.Offset - Last.Offset);
      Last.Type = Shorter ? Shorter : opaque(std::max(endOf(Last), endOf(F)) - Last.Offset);
      if (!Shorter)
        continue;
    }
    Apart.push_back(std::move(F));
  }
  return Apart;
}

const Shape *ShapeTable::record(std::vector<Field> Fields, int64_t Size, bool IsOpenEnded) {
  Field Trailing = {0, nullptr, ""};
  for (const Field &F : Fields)
    if (F.Offset >= Trailing.Offset && !F.Type->MayBeMember)
      Trailing = F;
  Fields = separate(std::move(Fields));
  if (Fields.empty())
    return padding(Size, ".empty");
  if (Fields.front().Offset < 0 || endOf(Fields.back()) > Size)
    return opaque(Size);
  for (auto [Index, F] : enumerate(Fields))
    if (F.Name.empty() && F.Type->isLeaf() && F.Type->Suffix.empty())
      F.Name = std::to_string(Index);
  // A struct that only wraps a leaf or an array adds nothing but a name.
  if (const Field &Only = Fields.front();
      !Only.Type->isRecord() && Only.Type->Size == Size && !IsOpenEnded)
    return withSuffix(Only.Type, pathOf(Only) + Only.Type->Suffix);

  Shape Made;
  Made.Form = Shape::Kind::Record;
  Made.Size = Size;
  Made.NumLeaves = 0;
  Made.IsOpenEnded = IsOpenEnded;
  Made.Trailing = std::move(Trailing);
  int64_t End = 0;
  auto Append = [&](Field F) {
    assert(F.Offset == End && "whatever type proposed them, the fields have each byte once");
    F.FirstLeaf = Made.NumLeaves;
    Made.NumLeaves = std::min(Made.NumLeaves + F.Type->NumLeaves, Shape::MaxLeaves + 1);
    Made.HasPointers |= F.Type->HasPointers;
    End = endOf(F);
    Made.Fields.push_back(std::move(F));
  };
  auto PadTo = [&](int64_t Next) {
    if (End < Next)
      Append(paddingAt(End, padding(Next - End)));
  };
  for (Field &F : Fields) {
    PadTo(F.Offset);
    Append(std::move(F));
  }
  PadTo(Size);
  assert(End == Size && "the fields end where the record does");
  return intern(std::move(Made));
}

const Shape *ShapeTable::array(uint64_t Count, const Shape *Element, bool IsPlain) {
  IsPlain |= Element->IsPlainArray;
  if (Count == 0 || Element->Size == 0) {
    Shape Made = *padding(0);
    Made.Element = Element;
    Made.IsPlainArray = IsPlain;
    return intern(std::move(Made));
  }
  if (Element->isLeaf()) {
    Shape Made = leaf(ArrayType::get(Element->Type, Count));
    Made.IsPadding = Element->IsPadding;
    Made.IsPlainArray = IsPlain;
    Made.Suffix = Element->Suffix;
    return intern(std::move(Made));
  }
  Shape Made;
  Made.Form = Shape::Kind::Array;
  Made.Size = Element->Size * static_cast<int64_t>(Count);
  Made.NumLeaves = Element->NumLeaves;
  Made.HasPointers = Element->HasPointers;
  Made.Element = Element->unit();
  Made.Suffix = Element->Suffix;
  Made.Dimensions = {Count};
  Made.Dimensions.append(Element->Dimensions);
  return intern(std::move(Made));
}

const Shape *ShapeTable::enclosed(const Shape *Whole) {
  const bool IsWrapper = Whole->isArray() && !Whole->Suffix.empty();
  return IsWrapper ? record({{0, Whole, ""}}, Whole->Size, /*IsOpenEnded=*/true) : Whole;
}

const Shape *ShapeTable::lengthened(const Shape *Header) {
  Field Tail = Header->Trailing;
  if (!Header->isRecord() || Tail.Offset == 0 || Tail.Type->isRecord())
    return nullptr;
  const Shape *Element = Tail.Type->Element;
  if (Tail.Type->isArray()) {
    for (uint64_t Count : reverse(drop_begin(Tail.Type->Dimensions)))
      Element = array(Count, Element);
    Element = withSuffix(Element, Element->isArray() ? Tail.Type->Suffix : Element->Suffix);
  } else if (!Element && Tail.Type->Type->isArrayTy()) {
    Element = withSuffix(scalar(Tail.Type->Type->getArrayElementType()), Tail.Type->Suffix);
  }
  const int64_t Largest = std::min(Offset::Limit / 4, maxIntN(DL.getIndexSizeInBits(0)));
  if (!Element || Element->Size == 0 || Header->Size + Element->Size > Largest / 4)
    return nullptr;
  Tail.Type = array((Largest - Tail.Offset) / Element->Size, Element, Tail.Type->IsPlainArray);
  std::vector<Field> Fields;
  copy_if(Header->Fields, std::back_inserter(Fields),
          [&](const Field &F) { return endOf(F) <= Tail.Offset; });
  Fields.push_back(Tail);
  Shape Made = *record(std::move(Fields), endOf(Tail), /*IsOpenEnded=*/true);
  Made.IsLengthened = true;
  return Made.isRecord() ? intern(std::move(Made)) : nullptr;
}

const Shape *ShapeTable::open(const Shape *Step) {
  if (Step->isLeaf())
    return Step;
  const Shape *&Known = Opened[Step];
  if (Known)
    return Known;
  Shape Made;
  Made.Form = Shape::Kind::Array;
  Made.Size = Step->Size;
  Made.NumLeaves = Step->NumLeaves;
  Made.HasPointers = Step->HasPointers;
  Made.Element = Step->unit();
  Made.Dimensions = Step->Dimensions;
  Made.Suffix = Step->Suffix;
  Made.IsOpen = true;
  return Known = intern(std::move(Made));
}

const Shape *ShapeTable::merge(const Shape *Root, int64_t From, int64_t To) {
  From = std::clamp<int64_t>(From, 0, std::max<int64_t>(Root->Size - 1, 0));
  To = std::min(std::max(To, From + 1), Root->Size);
  if (const Shape *Known = Merges.lookup({Root, From, To}))
    return Known;
  const Shape *Made = mergeAnew(Root, From, To);
  assert(Made->Size == Root->Size && Made->NumLeaves <= Root->NumLeaves &&
         "a merge keeps every byte, and only makes the shape coarser");
  return Merges[{Root, From, To}] = Made;
}

const Shape *ShapeTable::mergeAnew(const Shape *Root, int64_t From, int64_t To) {
  if (Root->isLeaf())
    return Root;
  if (Root->isArray()) {
    const Shape *Merged =
        To <= Root->Element->Size ? merge(Root->Element, From, To) : opaque(Root->Element->Size);
    if (Merged == Root->Element)
      return Root;
    for (uint64_t Count : reverse(Root->Dimensions))
      Merged = array(Count, Merged);
    return withSuffix(Merged, Root->Suffix);
  }

  const Field &First = Root->fieldAt(From);
  const Field &Last = Root->fieldAt(To - 1);
  Field Merged = First;
  if (&First == &Last) {
    Merged.Type = merge(First.Type, From - First.Offset, To - First.Offset);
    if (Merged.Type == First.Type)
      return Root;
  } else {
    Merged.Type = opaque(endOf(Last) - First.Offset);
    // A base class has no name.
    if (!Last.Type->IsPadding && !Last.Name.empty())
      Merged.Name = (First.Name.empty() ? "up" : First.Name) + "_to_" + Last.Name;
  }
  std::vector<Field> Fields(Root->Fields.data(), &First);
  Fields.push_back(std::move(Merged));
  Fields.insert(Fields.end(), &Last + 1, Root->Fields.data() + Root->Fields.size());
  return record(std::move(Fields), Root->Size);
}

Type *packedType(Type *Whole, const DataLayout &DL) {
  const uint64_t Size = Whole->isSized() ? DL.getTypeAllocSize(Whole).getKnownMinValue() : 0;

  Type *Word = Type::getInt8Ty(Whole->getContext());
  if (Size > 0)
    if (Type *Wide = stripArrays(wordsType(
            Whole->getContext(), Size, std::min<uint64_t>(DL.getABITypeAlign(Whole).value(), 8)));
        DL.getTypeAllocSize(Wide) == DL.getTypeStoreSize(Wide))
      Word = Wide;
  return ArrayType::get(Word, Size / DL.getTypeStoreSize(Word));
}

} // namespace rmstruct

//===- LayoutTest.cpp - Offsets, shapes, and the cutter against a model ---===//

#include "layout/Cutter.h"

#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <set>

using namespace llvm;
using namespace rmstruct;

namespace {

constexpr int64_t Infinity = Interval::Infinity;

/// Every value of a bounded offset, with its terms taken as independent.
std::set<int64_t> valuesOf(const Offset &Sum) {
  std::set<int64_t> Values = {Sum.Constant};
  for (const Term &T : Sum.terms()) {
    std::set<int64_t> Next;
    for (int64_t Value : Values)
      for (int64_t Count = T.Count.Min; Count <= T.Count.Max; ++Count)
        Next.insert(Value + Count * T.Stride);
    Values = std::move(Next);
  }
  return Values;
}

Offset indexed(int64_t Constant, int64_t Stride, Interval Count) {
  return {Constant, Term{nullptr, Stride, Count}};
}

TEST(IntervalTest, DivisionRoundsDown) { EXPECT_EQ((Interval{-7, 7} / 2), (Interval{-4, 3})); }

TEST(IntervalTest, InfinityStaysInfinite) {
  EXPECT_EQ((Interval::all() + Interval{5, -5}), Interval::all());
  EXPECT_EQ(Interval::all() / 8, Interval::all());
  EXPECT_EQ((Interval{-Offset::Limit, Offset::Limit} * Offset::Limit), Interval::all());
  EXPECT_EQ((Interval{3, Infinity} + Interval{1, 1}), (Interval{4, Infinity}));
  EXPECT_FALSE((Interval{0, Infinity}.isBounded()));
}

TEST(IntervalTest, ClampsToTheIntersectionOrTheNearestEnd) {
  EXPECT_EQ((Interval{-3, 4}.clampedTo({0, 9})), (Interval{0, 4}));
  EXPECT_EQ((Interval{20, 30}.clampedTo({0, 9})), Interval::exactly(9));
  EXPECT_EQ((Interval{-3, 4}.hull({7, 9})), (Interval{-3, 9}));
}

TEST(OffsetTest, AnyOfHoldsJustTheCongruentValues) {
  const Offset Some = Offset::anyOf({-5, 12}, 4, -1);
  EXPECT_EQ(valuesOf(Some), (std::set<int64_t>{-5, -1, 3, 7, 11}));
  EXPECT_EQ(Some.countValues(), 5);
  EXPECT_EQ(valuesOf(Some.within({0, 8})), (std::set<int64_t>{3, 7}));
  EXPECT_EQ(Offset::anyOf(Interval::all(), 4).countValues(), Infinity);
}

TEST(OffsetTest, ATermWithOneValueIsAConstant) {
  const Offset Known = indexed(2, 8, Interval::exactly(3));
  EXPECT_TRUE(Known.isConstant());
  EXPECT_EQ(Known.Constant, 26);
}

TEST(OffsetTest, SplitKeepsTheValuesAndNormalisesTheRest) {
  for (int64_t Constant = -30; Constant <= 30; ++Constant) {
    const Offset Sum = indexed(Constant, 24, {0, 3}) + indexed(0, 2, {-1, 2});
    auto [Quotient, Rest] = Sum.split(12);
    EXPECT_EQ(valuesOf(Quotient * 12 + Rest), valuesOf(Sum));
    EXPECT_EQ(Quotient.stride(), 2);
    EXPECT_TRUE((Interval{0, 11}.contains(Interval::exactly(Rest.range().Min))));
  }
}

class ShapeTest : public testing::Test {
protected:
  const Shape *integer(unsigned Bytes) { return Table.scalar(Type::getIntNTy(Context, 8 * Bytes)); }

  /// `struct { char tag; short weight[3]; int key; }`
  const Shape *item() {
    return Table.record(
        {{0, integer(1), "tag"}, {2, Table.array(3, integer(2)), "weight"}, {8, integer(4), "key"}},
        12);
  }

  /// Each leaf as "PATH@START TYPE".
  static std::vector<std::string> piecesOf(const Shape *Root) {
    std::vector<std::string> Pieces;
    for (const Leaf &Part : Root->leaves())
      raw_string_ostream(Pieces.emplace_back())
          << Part.Path << '@' << Part.Start << ' ' << *Part.pieceType();
    return Pieces;
  }

  using Pieces = std::vector<std::string>;

  LLVMContext Context;
  DataLayout DL{"e-i64:64"};
  ShapeTable Table{Context, DL};
};

TEST_F(ShapeTest, GapsBecomePaddingAndDimensionsGoOutermostFirst) {
  EXPECT_EQ(piecesOf(Table.array(5, Table.array(2, item()))),
            (Pieces{".tag@0 [5 x [2 x i8]]", ".pad1@1 [5 x [2 x i8]]",
                    ".weight@2 [5 x [2 x [3 x i16]]]", ".key@8 [5 x [2 x i32]]"}));
}

TEST_F(ShapeTest, OverlappingFieldsBecomeOne) {
  const Shape *Overlaid =
      Table.record({{0, integer(4), "a"}, {2, integer(2), "b"}, {4, integer(4), "c"}}, 8);
  EXPECT_EQ(piecesOf(Overlaid), (Pieces{".a@0 i32", ".c@4 i32"}));
}

TEST_F(ShapeTest, AMemberMayUseTheTailPaddingOfABase) {
  const Shape *Base = Table.record({{0, integer(4), "a"}, {4, integer(2), "b"}}, 8);
  EXPECT_EQ(piecesOf(Table.record({{0, Base, ""}, {6, integer(2), "c"}}, 8)),
            (Pieces{".a@0 i32", ".b@4 i16", ".c@6 i16"}));
}

TEST_F(ShapeTest, LayoutIgnoresNamesAndNesting) {
  const Shape *Inner = Table.record({{0, integer(2), "x"}, {2, integer(2), "y"}}, 4);
  const Shape *Nested = Table.record({{0, Inner, "at"}, {4, integer(4), "z"}}, 8);
  const Shape *Flat =
      Table.record({{0, integer(2), "a"}, {2, integer(2), "b"}, {4, integer(4), "c"}}, 8);
  EXPECT_EQ(Nested->Layout, Flat->Layout);
  EXPECT_NE(Table.record({{0, integer(4), "z"}, {4, Inner, "at"}}, 8)->Layout, Flat->Layout);
}

TEST_F(ShapeTest, MergeCostsOnlyTheFieldsThatItTouches) {
  const Shape *Items = Table.array(4, item());
  EXPECT_EQ(Table.merge(Items, 2, 6), Items);
  EXPECT_EQ(piecesOf(Table.merge(Items, 0, 3)),
            (Pieces{".tag_to_weight@0 [4 x i64]", ".key@8 [4 x i32]"}));
  EXPECT_TRUE(Table.merge(Items, 10, 14)->isLeaf());
}

TEST_F(ShapeTest, LeavesAreNotCountedFarPastTheLimit) {
  const Shape *Tree = integer(1);
  for (int Level = 0; Level < 40; ++Level)
    Tree = Table.record({{0, Tree, "left"}, {Tree->Size, Tree, "right"}}, 2 * Tree->Size);
  EXPECT_EQ(Tree->NumLeaves, Shape::MaxLeaves + 1);
}

/// A leaf, and a byte of its piece.
using Home = std::pair<unsigned, int64_t>;

/// The model: the home of each byte of a variable. A piece holds its bytes in address order.
class Homes : public std::vector<Home> {
public:
  explicit Homes(const Shape *Root) : Filled(Root->NumLeaves) { add(Root, 0); }

  std::multiset<Home> inRange(int64_t Start, int64_t Length) const {
    return {begin() + Start, begin() + Start + Length};
  }

private:
  void add(const Shape *Node, unsigned Leaf) {
    for (int64_t Byte = 0; Node->isLeaf() && Byte < Node->Size; ++Byte)
      emplace_back(Leaf, Filled[Leaf]++);
    for (int64_t Index = 0; Node->isArray() && Index < Node->count(); ++Index)
      add(Node->Element, Leaf);
    for (const Field &F : Node->Fields) {
      add(F.Type, Leaf);
      Leaf += F.Type->NumLeaves;
    }
  }

  std::vector<int64_t> Filled;
};

/// Adds the bytes of \p Part in every turn of the loops around it.
void collect(std::multiset<Home> &Touched, const Span &Part, int64_t Length) {
  for (int64_t Start : valuesOf(Part.Start))
    for (int64_t Byte = 0; Byte < Length; ++Byte)
      Touched.emplace(Part.Leaf, Start + Byte);
}

class CutterTest : public ShapeTest {
protected:
  static constexpr unsigned Seeds = 2000;

  int64_t below(int64_t Bound) { return static_cast<int64_t>((*Random)() % Bound); }

  const Shape *randomShape(unsigned Depth) {
    if (Depth == 0 || below(8) == 0)
      return integer(1 << below(4));
    if (below(3) == 0)
      return Table.array(1 + below(4), randomShape(Depth - 1));
    std::vector<Field> Fields;
    int64_t End = 0;
    for (int64_t Left = 1 + below(4); Left > 0; --Left) {
      End += below(4) == 0 ? below(4) : 0;
      Fields.push_back({End, randomShape(Depth - 1), "f"});
      End += Fields.back().Type->Size;
    }
    return Table.record(std::move(Fields), End + below(2));
  }

  /// Calls \p Check with a random range of a random shape for each seed, until one fails.
  void forEachRange(function_ref<void(const Shape *, int64_t Start, int64_t Length)> Check) {
    for (unsigned Seed = 0; Seed < Seeds && !HasFailure(); ++Seed) {
      SCOPED_TRACE("seed " + std::to_string(Seed));
      Random.emplace(Seed);
      const Shape *Root = randomShape(4);
      const int64_t Start = below(Root->Size);
      Check(Root, Start, 1 + below(Root->Size - Start));
    }
  }

  std::optional<std::mt19937_64> Random;
};

TEST_F(CutterTest, CutGivesEachByteItsHomeInOrder) {
  forEachRange([](const Shape *Root, int64_t Start, int64_t Length) {
    std::vector<Home> Found;
    Cutter Cut;
    Cut.resolve(Location(Root, Start), Length, [&](const Location &At) {
      Cut.cut(At, Length, false, [&](const Location &Part, const Offset &Done, int64_t Size) {
        ASSERT_TRUE(Done.isConstant() && Part.inPiece().isConstant());
        EXPECT_EQ(Done.Constant, std::ssize(Found));
        for (int64_t Byte = 0; Byte < Size; ++Byte)
          Found.emplace_back(Part.firstLeaf(), Part.inPiece().Constant + Byte);
      });
    });
    EXPECT_FALSE(Cut.failed() || Cut.branched() || Cut.assumed());
    const Homes Model(Root);
    EXPECT_EQ(Found, ArrayRef<Home>(Model).slice(Start, Length).vec());
  });
}

TEST_F(CutterTest, LoopsTouchEachByteOnce) {
  forEachRange([](const Shape *Root, int64_t Start, int64_t Length) {
    std::multiset<Home> Touched;
    Cutter Cut;
    Cut.resolve(Location(Root, Start), Length, [&](const Location &At) {
      Cut.cut(At, Length, true, [&](const Location &Part, const Offset &, int64_t Size) {
        collect(Touched, {Part.firstLeaf(), Part.inPiece()}, Size);
      });
    });
    EXPECT_EQ(Touched, Homes(Root).inRange(Start, Length));
  });
}

TEST_F(CutterTest, ARangeIsOneSpanInEachPiece) {
  forEachRange([](const Shape *Root, int64_t Start, int64_t Length) {
    std::multiset<Home> Touched;
    std::set<unsigned> Leaves;
    Cutter().spans(Location(Root, Start), Length, [&](const Span &Part, const Offset &Size) {
      ASSERT_TRUE(Part.Start.isConstant() && Size.isConstant());
      EXPECT_TRUE(Leaves.insert(Part.Leaf).second);
      collect(Touched, Part, Size.Constant);
    });
    EXPECT_EQ(Touched, Homes(Root).inRange(Start, Length));
  });
}

TEST_F(CutterTest, CopyPairsTheBytesOfLikeAndUnlikeShapes) {
  unsigned Compared = 0;
  forEachRange([&](const Shape *To, int64_t ToStart, int64_t Most) {
    const bool IsAlike = below(3) == 0;
    const Shape *From = IsAlike ? To : randomShape(4);
    const int64_t FromStart = IsAlike && below(2) == 0 ? ToStart : below(From->Size);
    const int64_t Length = std::min(Most, From->Size - FromStart);

    std::multimap<Home, Home> Copied;
    bool HasLoops = false;
    Cutter Cut;
    Cut.copy(Location(To, ToStart), Location(From, FromStart), Length, false,
             [&](const Span &Target, const Span &Source, const Offset &Size) {
               // Without a builder, nothing ties the turn on one side to that on the other.
               HasLoops |= !Target.Start.isConstant() || !Source.Start.isConstant();
               for (int64_t Byte = 0; Byte < Size.Constant; ++Byte)
                 Copied.emplace(Home(Target.Leaf, Target.Start.Constant + Byte),
                                Home(Source.Leaf, Source.Start.Constant + Byte));
             });
    if (HasLoops)
      return;
    ++Compared;
    const Homes ToModel(To);
    const Homes FromModel(From);
    std::multimap<Home, Home> Expected;
    for (int64_t Byte = 0; Byte < Length; ++Byte)
      Expected.emplace(ToModel[ToStart + Byte], FromModel[FromStart + Byte]);
    EXPECT_FALSE(Cut.failed());
    EXPECT_EQ(Copied, Expected);
  });
  EXPECT_GT(Compared, Seeds * 3 / 4);
}

TEST_F(CutterTest, TheCostOfACopyDoesNotGrowWithTheArray) {
  const Shape *Halves = Table.record({{0, integer(2), "low"}, {2, integer(2), "high"}}, 4);
  auto CountParts = [&](uint64_t Count, const Shape *Source) {
    unsigned Parts = 0;
    Cutter().copy(Location(Table.array(Count, item())), Location(Table.array(3 * Count, Source)),
                  static_cast<int64_t>(12 * Count), false,
                  [&](const Span &, const Span &, const Offset &) { ++Parts; });
    return Parts;
  };
  EXPECT_EQ(CountParts(1000000, item()), item()->NumLeaves);
  EXPECT_EQ(CountParts(1000000, Halves), CountParts(4, Halves));
}

TEST_F(CutterTest, ARunTimeOffsetBranchesOnlyBetweenFields) {
  auto LeavesAt = [&](const Offset &At) {
    std::vector<unsigned> Leaves;
    Cutter Cut;
    Cut.resolve(Location(Table.array(9, item()), At), 2,
                [&](const Location &Place) { Leaves.push_back(Place.firstLeaf()); });
    EXPECT_EQ(Cut.branched(), Leaves.size() > 1);
    return Leaves;
  };
  const Offset AnyItem = indexed(0, 12, {0, 8});
  EXPECT_EQ(LeavesAt(AnyItem + indexed(2, 2, {0, 2})), (std::vector<unsigned>{2}));
  EXPECT_EQ(LeavesAt(AnyItem + indexed(2, 2, {0, 3})), (std::vector<unsigned>{2, 3}));
}

TEST_F(CutterTest, AnOverlappingCopyNeedsLikeLayouts) {
  auto Fails = [&](int64_t Shift) {
    const Shape *Items = Table.array(9, item());
    Cutter Cut;
    Cut.copy(Location(Items, Shift), Location(Items), 48, true,
             [](const Span &, const Span &, const Offset &) {});
    return Cut.failed();
  };
  EXPECT_FALSE(Fails(12));
  EXPECT_TRUE(Fails(2));
}

} // namespace

//===- Widths.cpp - Give each value of the source its exact width ---------===//

#include "hardware/widths/Widths.h"

#include "hardware/ports/PortChecks.h"
#include "hardware/widths/Recoding.h"
#include "hardware/widths/Wiring.h"
#include "support/Types.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool isVolatile(const ElementAccess &Access) { return Access.At->isVolatile(); }

/// A volatile access cannot become several, nor one that reads before it writes.
bool hasOnlyPlainAccesses(const Memory &Own) {
  const auto Accesses = changeableAccesses(Own);
  return Accesses && none_of(*Accesses, isVolatile);
}

bool splitBitFields(Kernel &K) {
  bool Changed = false;
  for (Memory *Own : K.Known.live())
    if (Own->Code.Form == Encoding::Kind::BitFields && Own->Code.WordRank == 0 &&
        hasOnlyPlainAccesses(*Own)) {
      splitMemory(K, *Own);
      Changed = true;
    }
  return Changed;
}

void joinWords(Kernel &K) {
  for (Memory *Own : K.Known.live()) {
    if (Own->Code.WordRank == 0 || !hasOnlyPlainAccesses(*Own))
      continue;
    const auto Dimensions = dimensionsOf(Own->Type);
    const unsigned Word = stripArrays(Own->Type)->getIntegerBitWidth();
    uint64_t Width = Word;
    for (const uint64_t Count : ArrayRef(Dimensions).take_back(Own->Code.WordRank))
      Width *= Count;
    if (Width > MaxWordWidth)
      continue;
    Encoding Code = Own->Code;
    const unsigned Rank = Dimensions.size() - std::exchange(Code.WordRank, 0);
    joinMemories(
        K, Code.IsBigEndian ? Member{Own, Width - Word, -int64_t(Word)} : Member{Own, 0, Word},
        Rank, Width, Code);
  }
}

/// Proves by induction that memories hold only extensions of their wires: each does at the start,
/// and each store keeps it so if all loads give such values.
class Narrower {
public:
  Narrower(Kernel &K, bool WithClasses)
      : K(K), WithClasses(WithClasses), Builder(K.M.getContext()) {}

  bool run() {
    for (Memory *Own : K.Known.live())
      consider(*Own);
    for (size_t Next = 0; Next < Candidates.size(); ++Next)
      inferSources(Candidates[Next]);
    for (Candidate &C : Candidates)
      assume(C);
    for (bool Changed = true; std::exchange(Changed, false);)
      for (Candidate &C : Candidates)
        if (C.Holds && !isProved(C)) {
          withdraw(C);
          C.Holds = false;
          Changed = true;
        }
    for (Candidate &C : Candidates)
      withdraw(C);
    SmallVector<const Memory *, 0> Proved;
    for (const Candidate &C : make_filter_range(Candidates, std::mem_fn(&Candidate::Holds)))
      Proved.push_back(C.Own);
    checkWidths(K, Proved);
    for (const Candidate &C : Candidates)
      if (C.Holds)
        splitMemory(K, *C.Own);
      else if (C.IsInferred)
        C.Own->Code = {Encoding::Kind::Exact, C.Own->Code.Path, {}};
    return !Candidates.empty();
  }

private:
  struct Candidate {
    Memory *Own;
    std::vector<ElementAccess> Accesses;
    bool IsInferred = false;
    bool Holds = true;
    /// What stands for each load while the proof runs.
    SmallVector<Instruction *, 0> Assumed = {};

    unsigned width() const { return Own->Code.Wires.front().Width; }
    bool isSigned() const { return Own->Code.Form == Encoding::Kind::Signed; }
  };

  bool consider(Memory &Own) {
    if (Own.Code.Form < Encoding::Kind::Unsigned || Own.Code.WordRank > 0 || !isInexact(Own) ||
        (Own.Code.IsClass && !WithClasses))
      return false;
    auto Accesses = changeableAccesses(Own);
    if (Accesses)
      Candidates.push_back({&Own, std::move(*Accesses)});
    return Accesses.has_value();
  }

  /// Temporaries and the constants that initialise variables have no description. What is copied
  /// from one is likely to be as narrow there.
  void inferSources(const Candidate &C) {
    SmallSetVector<Value *, 8> Sources;
    for (const ElementAccess &Access : C.Accesses)
      if (auto *Store = dyn_cast<StoreInst>(Access.At))
        Sources.insert(Store->getValueOperand());
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      Sources.set_union(copiedFrom(Sources[Next]));
      auto *Load = dyn_cast<LoadInst>(Sources[Next]);
      if (!Load || !subscriptsIn(Load->getPointerOperand()))
        continue;
      Memory &From = K.Known.findOrAdd(*Load->getPointerOperand()->stripInBoundsOffsets());
      if (From.isPort() || From.Declared || From.Code.Form != Encoding::Kind::Exact ||
          stripArrays(From.Type) != Load->getType())
        continue;
      const Encoding Before =
          std::exchange(From.Code, {C.Own->Code.Form, From.Code.Path, C.Own->Code.Wires});
      if (consider(From))
        Candidates.back().IsInferred = true;
      else
        From.Code = Before;
    }
  }

  void assume(Candidate &C) {
    for (const ElementAccess &Access : C.Accesses)
      if (auto *Load = dyn_cast<LoadInst>(Access.At)) {
        Builder.SetInsertPoint(Load->getNextNode());
        Value *Low = Builder.CreateTrunc(Load, Builder.getIntNTy(C.width()));
        C.Assumed.push_back(
            cast<Instruction>(Builder.CreateIntCast(Low, Load->getType(), C.isSigned())));
        Load->replaceUsesWithIf(C.Assumed.back(), [&](Use &U) { return U.getUser() != Low; });
      }
  }

  static void withdraw(Candidate &C) {
    for (Instruction *Extended : std::exchange(C.Assumed, {})) {
      auto *Low = cast<Instruction>(Extended->getOperand(0));
      Extended->replaceAllUsesWith(Low->getOperand(0));
      Extended->eraseFromParent();
      Low->eraseFromParent();
    }
  }

  /// What the wrapper stores is the caller's, and is checked at run time.
  bool isProved(const Candidate &C) const {
    BitOrigins Origins(K.DL);
    auto Fits = [&](Value *V) { return Origins.isExtension(V, C.width(), C.isSigned()); };
    auto *Global = dyn_cast<GlobalVariable>(C.Own->Storage);
    if (Global && Global->hasInitializer() && !allElements(Global->getInitializer(), Fits))
      return false;
    return C.Own->Code.IsKnownClass || all_of(C.Accesses, [&](const ElementAccess &Access) {
             return isa<LoadInst>(Access.At) || !K.isInside(*Access.At, *C.Own) ||
                    Fits(Access.At->getOperand(0));
           });
  }

  Kernel &K;
  const bool WithClasses;
  IRBuilder<> Builder;
  std::deque<Candidate> Candidates;
};

/// Spare bits are dead unless they reach something other than dead spare bits.
bool dropSpareBits(Kernel &K) {
  struct Unproved {
    APInt Mask;
    SmallVector<LoadInst *, 4> Loads;
    SmallVector<std::pair<StoreInst *, Value *>, 4> Stores;
    /// The wrapper's. Unlike a port, a result has no earlier content to keep.
    SmallVector<LoadInst *, 1> ResultLoads;
  };
  std::vector<Unproved> Dead;
  for (const Memory *Own : K.Known.live()) {
    const auto Accesses =
        Own->Spare && !Own->IsOverwritten ? accessesOf(*Own->Storage) : std::nullopt;
    if (!Accesses)
      continue;
    Unproved &Next = Dead.emplace_back(Unproved{*Own->Spare, {}, {}, {}});
    for (const ElementAccess &Access : *Accesses) {
      auto *Load = dyn_cast<LoadInst>(Access.At);
      if (!K.isInside(*Access.At, *Own)) {
        if (Load && Own->Is == Memory::Role::Result)
          Next.ResultLoads.push_back(Load);
        continue;
      }
      if (Load) {
        Next.Loads.push_back(Load);
        continue;
      }
      Value *Stored =
          Next.Stores.emplace_back(cast<StoreInst>(Access.At), Access.At->getOperand(0)).second;
      Access.At->setOperand(0, PoisonValue::get(Stored->getType()));
    }
  }

  struct Analyses {
    explicit Analyses(Function &F) : Assumptions(F), Tree(F), Demanded(F, Assumptions, Tree) {}
    AssumptionCache Assumptions;
    DominatorTree Tree;
    DemandedBits Demanded;
  };
  for (bool Changed = true; Changed;) {
    std::map<Function *, Analyses> Known;
    const auto Live = std::partition(Dead.begin(), Dead.end(), [&](const Unproved &Own) {
      return none_of(Own.Loads, [&](LoadInst *Load) {
        DemandedBits &Bits =
            Known.try_emplace(Load->getFunction(), *Load->getFunction()).first->second.Demanded;
        return !Bits.isInstructionDead(Load) && Bits.getDemandedBits(Load).intersects(Own.Mask);
      });
    });
    Changed = Live != Dead.end();
    for (const Unproved &Own : make_range(Live, Dead.end()))
      for (auto [Store, Stored] : Own.Stores)
        Store->setOperand(0, Stored);
    Dead.erase(Live, Dead.end());
  }
  for (const Unproved &Own : Dead) {
    for (StoreInst *Store : make_first_range(Own.Stores))
      Store->eraseFromParent();
    for (LoadInst *Load : concat<LoadInst *const>(Own.Loads, Own.ResultLoads))
      Load->replaceAllUsesWith(Constant::getNullValue(Load->getType()));
  }
  return !Dead.empty();
}

} // namespace

bool isInexact(const Memory &Own) {
  const Encoding &Code = Own.Code;
  return !Code.Wires.empty() &&
         (Code.Form == Encoding::Kind::BitFields || Code.WordRank > 0 ||
          Code.Wires.front().Width < stripArrays(Own.Type)->getIntegerBitWidth());
}

void makeWidthsExact(Kernel &K) {
  // Before stores are forwarded, a bit-field is still written right after its unit is read.
  splitBitFields(K);
  Narrower(K, false).run();
  joinWords(K);
  // After that, what a class stores on the way to a value is gone.
  K.simplify();
  const bool HasSplit = splitBitFields(K);
  if (Narrower(K, true).run() || HasSplit)
    K.simplify();
  if (dropSpareBits(K))
    K.simplify();
}

} // namespace rmstruct

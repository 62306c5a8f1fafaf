//===- Mutator.cpp - From one module's bitcode to a valid mutant's --------===//

#include "fuzz/fuzzer/mutate/Mutator.h"

#include "fuzz/fuzzer/Recovery.h"
#include "oracle/Modules.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace rmstruct {

static constexpr unsigned MaxTries = 4;
static constexpr unsigned MaxDraws = 30;
/// For a module that can be run. Such mutants are slow, but only they show miscompiles.
static constexpr unsigned PreservingPercent = 70;
static constexpr unsigned RevisitPercent = 5;
static constexpr unsigned MaxRemembered = 256;

/// Each mutation as often as its weight.
static std::vector<const Mutation *> ticketsOf(std::initializer_list<ArrayRef<Mutation>> Tables) {
  std::vector<const Mutation *> Tickets;
  for (ArrayRef<Mutation> Table : Tables)
    for (const Mutation &Kind : Table)
      Tickets.insert(Tickets.end(), Kind.Weight, &Kind);
  return Tickets;
}

/// Without the order of uses and the linker's symbol table, which take long to write.
static std::string toPlainBitcode(const Module &M) {
  SmallVector<char, 0> Bytes;
  {
    BitcodeWriter Writer(Bytes);
    Writer.writeModule(M);
    Writer.writeStrtab();
  }
  return {Bytes.begin(), Bytes.end()};
}

std::optional<std::string> Mutator::tryOnce(StringRef IR, Random &Choose) {
  static const auto Free =
      ticketsOf({stockMutations(), typeMutations(), useMutations(), modeMutations()});
  static const auto Preserving = ticketsOf({preservingMutations(), optionMutations()});

  // Taken out of `Last`, so that a crash or an invalid mutant leaves nothing behind.
  std::unique_ptr<Parsed> Work = std::move(Last);
  if (!Work || Work->Bitcode != IR) {
    Work = std::make_unique<Parsed>();
    if (errorToBool(parseModule(IR, Work->Context).moveInto(Work->M)))
      Work->M = std::make_unique<Module>("", Work->Context);
  }
  Module &M = *Work->M;

  bool CanRun = Allowed == Family::All && whyNotRunnable(M).empty();
  if (CanRun)
    Runnable[xxh3_64bits(M.getSourceFileName()) % MaxRemembered] = IR;
  else if (!Runnable.empty() && Choose.percent(RevisitPercent))
    return tryOnce(std::string(std::next(Runnable.begin(), Choose.below(Runnable.size()))->second),
                   Choose);

  for (unsigned Draw = 0; Draw < MaxDraws; ++Draw) {
    bool Preserves = Allowed == Family::All ? Choose.percent(CanRun ? PreservingPercent : 15)
                                            : Allowed == Family::Preserving;
    const Mutation &Kind = *Choose.pick(Preserves ? Preserving : Free);
    // Counted first, in case it crashes.
    Count &Tally = Counts[Kind.Name];
    ++Tally.Made;
    if (!Kind.Apply(M, Choose)) {
      --Tally.Made;
      continue;
    }
    if (!Preserves)
      M.getOrInsertNamedMetadata(NeverRunMarker);
    if (verifyModule(M))
      return std::nullopt;
    ++Tally.Valid;
    Work->Bitcode = toPlainBitcode(M);
    Last = std::move(Work);
    return Last->Bitcode;
  }
  return std::nullopt;
}

std::optional<std::string> Mutator::mutate(StringRef IR, uint64_t Seed, size_t MaxBytes) {
  Random Choose(Seed);
  for (unsigned Try = 0; Try < MaxTries; ++Try) {
    std::optional<std::string> Mutant;
    if (survives([&] { Mutant = tryOnce(IR, Choose); }) && Mutant && Mutant->size() <= MaxBytes)
      return Mutant;
  }
  return std::nullopt;
}

Mutator::Count Mutator::total() const {
  Count Sum;
  for (const auto &[Name, Each] : Counts) {
    Sum.Made += Each.Made;
    Sum.Valid += Each.Valid;
  }
  return Sum;
}

} // namespace rmstruct

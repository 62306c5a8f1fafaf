//===- Library.cpp - What C library functions do with their pointers ------===//

#include "analysis/objects/Library.h"

#include "analysis/objects/Formats.h"
#include "analysis/objects/LibraryTable.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

StringRef declaredCalleeOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() ? Callee->getName() : "";
}

/// An argument that several conversions use is one block.
void addFormatted(const CallBase &Call, unsigned First, bool Scans, LibraryCall &Known) {
  StringRef Format;
  if (!getConstantStringInfo(Call.getArgOperand(First - 1), Format))
    return;
  for (const Conversion &C : conversionsOf(Format, Scans)) {
    if (C.Argument >= Call.arg_size() - First)
      continue;
    auto *Same = find_if(Known.Blocks, [&](auto &B) { return B.Index == First + C.Argument; });
    if (Same == Known.Blocks.end()) {
      Known.Blocks.push_back(
          {First + C.Argument, C.Writes, C.MaxBytes, nullptr, nullptr, !C.Writes});
      continue;
    }
    Same->Writes |= C.Writes;
    Same->EndsAtNull &= !C.Writes;
    Same->MaxBytes = std::max(Same->MaxBytes, C.MaxBytes);
  }
}

} // namespace

HeapCall heapCallOf(const CallBase &Call) {
  using enum HeapCall::Kind;
  if (Call.arg_size() > 2 || Call.getType()->isIntegerTy())
    return {};
  // The letters stand for the result and the parameters: a pointer, a size, or nothing.
  auto [Does, Signature] =
      StringSwitch<std::pair<HeapCall::Kind, StringRef>>(declaredCalleeOf(Call))
          .Case("malloc", {Malloc, "ps"})
          .Case("calloc", {Calloc, "pss"})
          .Case("realloc", {Realloc, "pps"})
          .Case("free", {Free, "-p"})
          .Case("_Znwm", {New, "ps"})
          .Case("_Znam", {New, "ps"})
          .Case("_Znwj", {New, "ps"})
          .Case("_Znaj", {New, "ps"})
          .Case("_ZnwmRKSt9nothrow_t", {New, "psp"})
          .Case("_ZnamRKSt9nothrow_t", {New, "psp"})
          .Case("_ZnwjRKSt9nothrow_t", {New, "psp"})
          .Case("_ZnajRKSt9nothrow_t", {New, "psp"})
          .Case("_ZdlPv", {Delete, "-p"})
          .Case("_ZdaPv", {Delete, "-p"})
          .Case("_ZdlPvm", {Delete, "-ps"})
          .Case("_ZdaPvm", {Delete, "-ps"})
          .Case("_ZdlPvj", {Delete, "-ps"})
          .Case("_ZdaPvj", {Delete, "-ps"})
          .Default({None, ""});
  if (Does == None || Call.isMustTailCall() || (isa<InvokeInst>(Call) && Does != New))
    return {};
  LLVMContext &Context = Call.getContext();
  std::string Actual;
  for (Type *T : Call.getFunctionType()->subtypes())
    Actual += T == PointerType::get(Context, 0)                    ? 'p'
              : T == Call.getDataLayout().getIndexType(Context, 0) ? 's'
              : T->isVoidTy()                                      ? '-'
                                                                   : '?';
  return {Actual == Signature ? Does : None};
}

std::string heapNameOf(CallBase &Call) {
  for (DbgVariableRecord *Record : debugValuesOf(Call))
    if (!Record->getVariable()->getName().empty())
      return Record->getVariable()->getName().str();
  return "heap";
}

LibraryCall libraryCallOf(const CallBase &Call) {
  const LibraryFunction *Callee = libraryFunctionOf(Call);
  // The graph has no edges for the key of a search, nor for its result.
  if (!Callee || Callee->Gathers == LibraryFunction::Method::Search)
    return {};
  auto ArgumentFor = [&](Role Wanted) {
    const std::optional<unsigned> Index = Callee->indexOf(Wanted);
    return Index ? Call.getArgOperand(*Index) : nullptr;
  };
  Value *Size = ArgumentFor(Callee->indexOf(Role::Size) ? Role::Size : Role::IntSize);
  LibraryCall Known = {.ReturnsIntoFirst = Callee->Returns == LibraryFunction::Result::IntoFirst,
                       .Comparator = ArgumentFor(Role::Comparator)};
  for (const unsigned Index : seq<unsigned>(Callee->Parameters.size())) {
    const Role Does = Callee->Parameters[Index];
    const bool IsFormat = Does == Role::PrintFormat || Does == Role::ScanFormat;
    if (Does == Role::ReadsString || Does == Role::WritesString || IsFormat ||
        (Does == Role::ParsesString && isa<ConstantPointerNull>(Call.getArgOperand(Index + 1))))
      Known.Blocks.push_back(
          {.Index = Index, .Writes = Does == Role::WritesString, .EndsAtNull = true});
    else if (is_contained({Role::ReadsBlock, Role::WritesBlock, Role::ReadsBoundedString}, Does))
      Known.Blocks.push_back({Index, Does == Role::WritesBlock, Interval::Infinity, Size,
                              ArgumentFor(Role::Count), Does == Role::ReadsBoundedString});
    else if (Does == Role::WritesScalar)
      Known.Blocks.push_back({Index, true, Callee->ScalarBytes});
    if (IsFormat)
      addFormatted(Call, Index + 1, Does == Role::ScanFormat, Known);
  }
  if (declaredCalleeOf(Call) == "strcpy" && Call.getArgOperand(1)->getType()->isPointerTy())
    if (const uint64_t Bytes = GetStringLength(Call.getArgOperand(1)))
      Known.Blocks.front().MaxBytes = static_cast<int64_t>(Bytes);
  erase_if(Known.Blocks, [&](const BlockArgument &Block) {
    return !Call.getArgOperand(Block.Index)->getType()->isPointerTy();
  });
  Known.ReturnsIntoFirst &=
      Call.getType()->isPointerTy() && !Known.Blocks.empty() && Known.Blocks.front().Index == 0;
  return Known;
}

} // namespace rmstruct

//===- EntryPoint.cpp - An OpenCL kernel needs no wrapper -----------------===//

#include "wrapper/EntryPoint.h"

#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Where a parameter of `F.flat` comes from.
struct Origin {
  Argument *Old;
  /// It is \p Old itself, and not one of its fields.
  bool IsWhole;
  /// What it holds or points to, if it is a field.
  Type *Carried;
};

std::string openCLNameOf(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return openCLNameOf(Vector->getElementType()) + std::to_string(Vector->getNumElements());
  if (T->isFloatingPointTy())
    return T->isDoubleTy() ? "double" : T->isFloatTy() ? "float" : "half";
  if (!T->isIntegerTy())
    return "void*";
  const unsigned Width = T->getIntegerBitWidth();
  return Width <= 8 ? "char" : Width <= 16 ? "short" : Width <= 32 ? "int" : "long";
}

/// The parameter of the wrapper that \p Passed is loaded or cut from.
Argument *parameterBehind(Value *Passed, const Wrapper &Outer) {
  for (Value *V = Passed; V; V = isa<Instruction>(V) ? cast<User>(V)->getOperand(0) : nullptr) {
    if (auto *Param = dyn_cast<Argument>(V))
      return Param;
    const auto Piece = find_if(Outer.Pieces, [&](const PortPiece &P) { return P.Storage == V; });
    if (const TopPort *Port = Piece != Outer.Pieces.end() ? Piece->Port : Outer.portPassedAs(V))
      return Outer.function().getArg(Port->Parameter);
    if (isa<PHINode>(V))
      break;
  }
  return nullptr;
}

Origin originOf(Value *Passed, const Wrapper &Outer) {
  Argument *Old = parameterBehind(Passed, Outer);
  Value *Base = Passed->getType()->isPointerTy() ? getUnderlyingObject(Passed) : Passed;
  const auto Piece = find_if(Outer.Pieces, [&](const PortPiece &P) { return P.Storage == Base; });
  return {Old, Old && (Base == Old || Outer.portPassedAs(Base)),
          Piece != Outer.Pieces.end() ? Piece->Type : Passed->getType()};
}

/// An array member of a struct that was passed by value is still passed so.
void keepByValue(Argument &Param, const Origin &From) {
  if (!Param.getType()->isPointerTy() || !From.Old || !From.Old->hasByValAttr() ||
      (!From.IsWhole && From.Carried == Param.getType()))
    return;
  const Module &M = *Param.getParent()->getParent();
  Type *Whole = From.IsWhole ? From.Old->getParamByValType() : From.Carried;
  AttrBuilder Passing(M.getContext());
  if (Triple(M.getTargetTriple()).isAMDGPU())
    Passing.addByRefAttr(Whole);
  else
    Passing.addByValAttr(Whole);
  Passing.addAlignmentAttr(From.IsWhole ? From.Old->getParamAlign().valueOrOne()
                                        : M.getDataLayout().getABITypeAlign(Whole));
  Param.addAttrs(Passing);
}

Metadata *describeArgument(StringRef Kind, const MDNode &Old, Argument &Param, const Origin &From) {
  LLVMContext &Context = Param.getContext();
  Metadata *Inherited = From.Old && From.Old->getArgNo() < Old.getNumOperands()
                            ? Old.getOperand(From.Old->getArgNo()).get()
                            : nullptr;
  if (Kind == "kernel_arg_name")
    return MDString::get(Context, Param.getName());
  if (!From.IsWhole && (Kind == "kernel_arg_type" || Kind == "kernel_arg_base_type")) {
    const bool IsBuffer = Param.getType()->isPointerTy() && From.Carried != Param.getType();
    if (IsBuffer && Param.getPointeeInMemoryValueType())
      return MDString::get(Context, "struct " + Param.getName().str());
    return MDString::get(Context, openCLNameOf(stripArrays(From.Carried)) + (IsBuffer ? "*" : ""));
  }
  if (Inherited)
    return Inherited;
  if (Kind == "kernel_arg_addr_space")
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), 0));
  return MDString::get(Context, Kind == "kernel_arg_access_qual" ? "none" : "");
}

} // namespace

void makeEntryPoint(Wrapper &Outer) {
  Function &Old = Outer.function();
  CallInst &Call = Outer.call();
  Function &Flat = *Call.getCalledFunction();
  SmallVector<Origin, 16> Origins;
  for (auto [Param, Entry] : zip(Flat.args(), Outer.Interface.Top.Ports)) {
    Value *Passed = Call.getArgOperand(Param.getArgNo());
    keepByValue(Param, Origins.emplace_back(originOf(Passed, Outer)));
    if (any_of(Outer.Pieces, [&](const PortPiece &Piece) {
          return Piece.Port->IsUnbounded && Piece.Storage == Passed->stripPointerCasts();
        }))
      Entry.Dimensions.insert(Entry.Dimensions.begin(), 0);
  }
  for (StringRef Kind : {"kernel_arg_addr_space", "kernel_arg_access_qual", "kernel_arg_type",
                         "kernel_arg_base_type", "kernel_arg_type_qual", "kernel_arg_name"}) {
    const MDNode *Before = Flat.getMetadata(Kind);
    if (!Before)
      continue;
    SmallVector<Metadata *, 16> Entries;
    for (auto [Param, From] : zip_equal(Flat.args(), Origins))
      Entries.push_back(describeArgument(Kind, *Before, Param, From));
    Flat.setMetadata(Kind, MDNode::get(Flat.getContext(), Entries));
  }
  Flat.setVisibility(Old.getVisibility());
  // What is left is metadata, such as the list of kernels that older NVPTX modules have.
  Old.replaceAllUsesWith(&Flat);
  Old.eraseFromParent();
}

} // namespace rmstruct

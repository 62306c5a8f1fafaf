//===- Neighbourhood.cpp - The part of a module around its library calls --===//

#include "lower/Neighbourhood.h"

#include "lower/RecordCalls.h"
#include "support/Types.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A neighbourhood has at most one in this many functions.
constexpr size_t MaxShare = 4;

bool isStructGlobal(const Value *Address) {
  const auto *Global = dyn_cast<GlobalVariable>(Address->stripInBoundsConstantOffsets());
  return Global && holdsStruct(Global->getValueType());
}

/// Whether \p V can tie two of its uses together. A string that many calls share does not.
bool mayLeadToVariable(const Value *V) {
  if (const auto *Symbol = dyn_cast<GlobalObject>(V))
    return !Symbol->isDeclaration() &&
           (isa<Function>(Symbol) || holdsStruct(Symbol->getValueType()) ||
            stripArrays(Symbol->getValueType())->isPointerTy());
  return !isa<ConstantData>(V) &&
         (V->getType()->isPtrOrPtrVectorTy() || V->getType()->isAggregateType());
}

/// A function stands for all its parameters and results, and a call for all its operands.
void addNeighbours(Value &V, SetVector<Value *> &Reached) {
  if (auto *F = dyn_cast<Function>(&V)) {
    for (Argument &Param : F->args())
      Reached.insert(&Param);
    for (BasicBlock &Block : *F)
      if (isa<ReturnInst>(Block.back()))
        Reached.insert(&Block.back());
  }
  if (isa<Argument, ReturnInst>(V))
    Reached.insert(functionOf(V));
  if (auto *Whole = dyn_cast<User>(&V))
    for (Value *Operand : make_filter_range(Whole->operand_values(), mayLeadToVariable))
      Reached.insert(Operand);
  if (mayLeadToVariable(&V))
    Reached.insert(V.user_begin(), V.user_end());
}

} // namespace

Survey::Symbols symbolsToOmit(Module &M) {
  SetVector<Value *> Reached;
  for (Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic())
      for (User *Call : F.users())
        if (isRecordCall(Call) ||
            (isa<CallBase>(Call) && any_of(Call->operand_values(), isStructGlobal)))
          Reached.insert(Call);
  if (Reached.empty())
    return {};

  const size_t MaxFunctions = M.size() / MaxShare;
  SmallPtrSet<const Value *, 16> Functions;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Value &V = *Reached[Next];
    if (const Function *Home = functionOf(V))
      Functions.insert(Home);
    if (Functions.size() > MaxFunctions)
      return {};
    addNeighbours(V, Reached);
  }
  Survey::Symbols Omitted;
  for (GlobalObject &Symbol : M.global_objects())
    if (!Symbol.isDeclaration() && !Reached.contains(&Symbol) && !Functions.contains(&Symbol))
      Omitted.insert(&Symbol);
  return Omitted;
}

} // namespace rmstruct

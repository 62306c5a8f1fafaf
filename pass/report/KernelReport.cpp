//===- KernelReport.cpp - Bring the report up to date with the finished kernel ===//

#include "report/KernelReport.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace rmstruct {
namespace {

void addHeldPointers(Report &Done, const KernelInterface &Kernel, const Function &Flat) {
  for (const std::string &Name : Kernel.HeldPointers) {
    VariableReport &Var = Done.Variables.emplace_back();
    Var.Name = Name;
    Var.Function = Kernel.WrapperSymbol;
    Var.Storage = "port";
    Var.Result = Outcome::Packed;
    Var.Pieces = {describeScalar(Name, "", ArrayType::get(Type::getInt8Ty(Flat.getContext()), 0))};
    Var.Declared = Var.Used = lineOf(&Flat);
    Var.Why = Reason::HeldPointer;
  }
}

/// The top function comes first, and callers before their callees.
void updateFunctions(Report &Done, const KernelInterface &Kernel) {
  std::vector<FunctionReport> Functions = {describeFunction(Kernel.Top)};
  StringSet<> Listed = {Kernel.Top.Symbol, Kernel.PlannedSymbol};
  for (const FunctionInterface &Helper : Kernel.Helpers)
    if (Listed.insert(Helper.Symbol).second)
      Functions.push_back(describeFunction(Helper));
  for (FunctionReport &F : Done.Functions)
    if (Kernel.Functions.contains(F.Name) && !Listed.contains(F.Name))
      Functions.push_back(std::move(F));
  Done.Functions = std::move(Functions);
}

/// A stream that is a port shows only among the ports.
void updateVariables(Report &Done, const KernelInterface &Kernel) {
  DenseMap<const Variable *, SmallVector<const KernelMemory *, 4>> MemoriesOf;
  for (const KernelMemory &Own : Kernel.Memories)
    if (Own.Planned)
      MemoriesOf[Own.Planned].push_back(&Own);
  erase_if(Done.Variables, [&](VariableReport &Var) {
    if (Var.Function == Kernel.PlannedSymbol)
      Var.Function = Kernel.Top.Symbol;
    const auto Fields = MemoriesOf.lookup(Var.Planned);
    Var.IsInRegisters = Var.Storage == "stack" && none_of(Fields, [](const KernelMemory *Own) {
                          return Own->Storage || Own->IsFifo || !Own->Fields.empty();
                        });
    if (Fields.empty())
      return false;
    const bool IsStream = all_of(Fields, [](const KernelMemory *Own) { return Own->IsFifo; });
    if (IsStream) {
      Var.Result = Outcome::Split;
      Var.Why = Reason::None;
    }
    if (Var.Result != Outcome::Packed) {
      Var.Pieces.clear();
      for (const KernelMemory *Field : Fields)
        Var.Pieces.push_back(describeScalar(*Field));
    }
    return IsStream && Fields.front()->IsPort;
  });
}

} // namespace

void describeKernel(Report &Done, const KernelInterface &Kernel, const Module &M) {
  const Function &Flat = *M.getFunction(Kernel.Top.Symbol);
  Done.Top = Kernel.Top.Symbol;
  addHeldPointers(Done, Kernel, Flat);
  if (!Kernel.IsHardware) {
    *Done.topFunction() = describeFunction(Kernel.Top);
    return;
  }
  updateFunctions(Done, Kernel);
  updateVariables(Done, Kernel);
  // A call without a body is often the cause of the others.
  for (const bool OfCalls : {true, false})
    copy_if(Kernel.Obstacles, std::back_inserter(Done.Obstacles), [&](const Obstacle &Found) {
      return (Found.Why == Reason::CallWithoutBody) == OfCalls;
    });
  Done.Operators = Kernel.Operators;
  Done.Simulated = Kernel.Simulated;
  emitRemarks(Done, Flat);
}

} // namespace rmstruct

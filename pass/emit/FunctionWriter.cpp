//===- FunctionWriter.cpp - Write one function, with its arrays and pragmas ===//

#include "emit/FunctionWriter.h"

#include "emit/LocalNames.h"
#include "emit/PlainForm.h"
#include "emit/Structure.h"
#include "support/Pragmas.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

static std::string placeInSource(StringRef File, unsigned Line) {
  return Line ? oneLine(sys::path::filename(File)) + ":" + utostr(Line) : "";
}

/// Pointers may only be the addresses of accesses and calls, which `Expressions` checks.
static void checkInstructions(Unit &File, Function &F) {
  for (Instruction &I : instructions(F)) {
    const bool TakesAddress = isa<LoadInst, StoreInst, CallInst, GetElementPtrInst>(I);
    auto IsNumber = [](const Value *V) {
      return CType::exists(V->getType()) && isa<Instruction, Argument, ConstantInt, ConstantFP>(V);
    };
    const bool IsKnown =
        TakesAddress || isa<AllocaInst, UnaryOperator, BinaryOperator, CastInst, CmpInst,
                            SelectInst, PHINode, BranchInst, ReturnInst, UnreachableInst>(I);
    const bool HasNumbers =
        (I.getType()->isVoidTy() || IsNumber(&I) || isa<AllocaInst, GetElementPtrInst>(I)) &&
        all_of(I.operand_values(), [&](const Value *V) {
          return IsNumber(V) || isa<BasicBlock>(V) || (TakesAddress && V->getType()->isPointerTy());
        });
    if (isa<InvokeInst>(I))
      File.refuse(I, "a call that may throw");
    else if (!IsKnown || I.getOpcode() == Instruction::FRem)
      File.refuse(I, "the operation '" + Twine(I.getOpcodeName()) + "'");
    else if (!HasNumbers)
      File.refuse(I, "a value that is a pointer or a vector");
  }
}

static void checkLoops(Unit &File, Function &F, const DominatorTree &Tree) {
  SmallPtrSet<const BasicBlock *, 32> Earlier;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Earlier.insert(Block);
    for (BasicBlock *Next : successors(Block))
      if (Earlier.contains(Next) && !Tree.dominates(Next, Block))
        File.refuse(*Next->getFirstNonPHIIt(), "a loop with two entries", Reason::UnstructuredFlow);
  }
}

/// The pass has carried out the others, and a stream's depth is written from what it has become.
static void addPragmaLines(std::vector<std::string> &Lines, const Dialect &Spelling,
                           const Pragmas &All, StringRef Variable = {}) {
  for (const Pragma &Own : All)
    if (!is_contained({"aggregate", "disaggregate"}, Own.Name))
      if (std::string Line = Spelling.pragma(Own.text(Variable)); !is_contained(Lines, Line))
        Lines.push_back(std::move(Line));
}

static void writePragmas(raw_ostream &OS, Unit &File, Pragmas All, StringRef Variable,
                         uint64_t Depth = 0) {
  if (Depth > 0 && !findPragma(All, "stream"))
    All.push_back({"stream"});
  for (Pragma &Own : All)
    if (Depth > 0 && Own.Name == "stream")
      Own.set("depth", utostr(Depth));
  std::vector<std::string> Lines;
  addPragmaLines(Lines, File.Spelling, All, Variable);
  for (const std::string &Line : Lines)
    OS << "  " << Line << '\n';
}

/// Leaves out the zeros at the end of each list.
static std::string initialiserOf(Unit &File, const Constant &Value, CType Element,
                                 const GlobalVariable &Global) {
  if (const auto *Number = dyn_cast<ConstantInt>(&Value)) {
    const APSInt Read(Number->getValue(), !Element.IsSigned);
    return File.Spelling.literal(Read, Dialect::literalType(Read, Value.getContext()), false);
  }
  if (const auto *Number = dyn_cast<ConstantFP>(&Value))
    return Dialect::literal(Number->getValueAPF(), *Value.getType());
  if (!Value.getType()->isArrayTy()) {
    if (!isa<UndefValue>(Value))
      File.refuse(Global, "the initial value of '" + Global.getName() + "'");
    return "0";
  }
  uint64_t Count =
      isa<ConstantAggregateZero, UndefValue>(Value) ? 0 : Value.getType()->getArrayNumElements();
  while (Count > 0 && Value.getAggregateElement(Count - 1)->isNullValue())
    --Count;
  // An `ap_int` has no value unless it is given one.
  if (Element.isExact() && File.Spelling.IsVitis && Count > 0)
    Count = Value.getType()->getArrayNumElements();
  std::string Text;
  for (const uint64_t Index : seq(Count))
    Text += (Index ? ", " : "") +
            initialiserOf(File, *Value.getAggregateElement(Index), Element, Global);
  return "{" + Text + "}";
}

void writeArray(raw_ostream &OS, Unit &File, Value &Storage, unsigned Depth) {
  const SourceArray &Array = File.arrayOf(&Storage);
  const auto *Global = dyn_cast<GlobalVariable>(&Storage);
  std::string Text = File.declaration(Array, Array.Name, false);
  if (Array.IsFifo && Global) {
    Text = (File.Spelling.IsVitis ? "static " : "extern ") + Text;
  } else if (Global && Global->isDeclaration()) {
    Text = "extern " + Text + symbolLabel(*Global);
  } else if (Global) {
    const Constant &Initial = *Global->getInitializer();
    Text = (Array.IsWritten ? "static " : "static const ") + Text;
    if (!Array.IsWritten || !Initial.isNullValue())
      Text += " = " + initialiserOf(File, Initial, Array.Element, *Global);
  } else if (Array.Dimensions.empty() && !File.Spelling.IsVitis) {
    // A compiler may not see that it is set first. For Vitis, this would be a stage of a dataflow.
    Text += " = 0";
  }
  printWrapped(OS, Depth, Text + ";");
}

std::string signatureOf(Unit &File, Function &F, ArrayRef<std::string> Names) {
  const SourceFunction &Own = File.Functions[&F];
  SmallVector<std::string, 8> Parameters;
  for (const auto &[Param, Type] : zip(F.args(), Own.Parameters)) {
    const std::string Name = Names.empty() ? "" : Names[Param.getArgNo()];
    const std::string Text = Type.Of ? File.Spelling.nameOf(Type) + " " + Name
                             : File.Arrays.contains(&Param)
                                 ? File.declaration(File.arrayOf(&Param), Name, true)
                                 : "const volatile void *" + Name;
    Parameters.push_back(StringRef(Text).rtrim().str());
  }
  if (F.isVarArg())
    Parameters.push_back("...");
  return (Own.Result.Of ? File.Spelling.nameOf(Own.Result) : "void") + " " + Own.Name + "(" +
         join(Parameters, ", ") + ")";
}

static void describeLoopIn(Statement &Made, const Loop &L, FunctionFacts &Facts, Unit &File) {
  const MDNode *ID = L.getLoopID();
  Made.Label = labelOfLoop(ID);
  addPragmaLines(Made.Pragmas, File.Spelling, pragmasOfLoop(ID));
  if (const DebugLoc At = L.getStartLoc())
    Made.Comment = placeInSource(At->getFilename(), At.getLine());
  const bool IsTestedFirst = L.isLoopExiting(L.getHeader()) && L.getHeader() != L.getLoopLatch();
  const BasicBlock *Tests = IsTestedFirst ? L.getHeader() : L.getLoopLatch();
  if (const unsigned Count =
          L.isLoopExiting(Tests) ? Facts.Evolution.getSmallConstantTripCount(&L, Tests) : 0)
    Made.Comment += std::string(Made.Comment.empty() ? "" : ", ") + "trip count " +
                    (L.getExitingBlock() ? "" : "at most ") + utostr(Count - IsTestedFirst);
}

static void describeAggregates(raw_ostream &OS, const Unit &File, ArrayRef<std::string> Names) {
  for (const auto &[Port, Name] : zip(File.Kernel.Top.Ports, Names)) {
    if (Port.Fields.empty())
      continue;
    OS << "// " << Name << ':';
    for (const BitRange &Own : Port.Fields)
      OS << ' ' << oneLine(Own.Field) << '[' << Own.Low + Own.Width - 1 << ':' << Own.Low << ']';
    OS << '\n';
  }
}

void writeFunction(raw_ostream &OS, Unit &File, Function &F) {
  FunctionFacts Facts(F);
  checkInstructions(File, F);
  checkLoops(File, F, Facts.Tree);
  if (!File.Obstacles.empty())
    return;

  Locals Vars(F, File);
  const size_t Outer = File.Names.open();
  std::vector<std::string> Parameters, Names;
  for (Argument &Param : F.args()) {
    const bool IsTop = &F == &File.Top;
    Parameters.push_back(File.Names.add(IsTop ? File.Kernel.Top.Ports[Param.getArgNo()].Name
                                              : withoutSuffixes(Param.getName())));
    if (File.Arrays.contains(&Param))
      File.arrayOf(&Param).Name = Parameters.back();
    else if (!Param.getType()->isPointerTy())
      Names.push_back(Parameters.back());
  }
  const SourceLine At = lineOf(&F);
  if (At.Line)
    OS << "// " << placeInSource(At.File, At.Line) << '\n';
  if (&F == &File.Top)
    describeAggregates(OS, File, Parameters);
  printWrapped(OS, 0,
               (&F != &File.Top         ? "static "
                : File.Spelling.IsVitis ? "extern \"C\" "
                                        : "") +
                   signatureOf(File, F, Parameters) + " {");
  Pragmas Own = pragmasOfFunction(F);
  if (&F != &File.Top && File.Spelling.IsVitis && !findPragma(Own, "inline"))
    Own.push_back({"inline", {{"off", ""}}});
  writePragmas(OS, File, Own, "");
  for (const auto &[Param, Name] : zip(F.args(), Parameters))
    writePragmas(OS, File, pragmasOfPort(F, Param.getName()), Name,
                 File.Arrays.contains(&Param) ? File.arrayOf(&Param).Depth : 0);
  for (auto &[Storage, Array] : File.Arrays) {
    auto *Global = dyn_cast<GlobalVariable>(Storage);
    const auto *Slot = dyn_cast<AllocaInst>(Storage);
    const Function *Home = Global ? File.Homes.lookup(Global)
                           : Slot ? Slot->getFunction()
                                  : nullptr;
    if (Home == &F) {
      Array.Name = File.Names.add(Array.Name);
      writeArray(OS, File, *Storage, 1);
    }
    if (Home == &F || (Global && !Home && &F == &File.Top))
      writePragmas(OS, File, pragmasOf(*Storage), Array.Name, Array.Depth);
  }

  Expressions Writer(File, Vars, Facts.Evolution);
  const Branching Graph(F, Facts.Loops, File, Vars, Writer);
  if (const std::optional<Statements> Body =
          structure(Graph, Vars, Type::getInt1Ty(F.getContext()),
                    [&](const Loop &L, Statement &Made) { describeLoopIn(Made, L, Facts, File); }))
    printBody(OS, *Body, Vars, std::move(Names), File.Names, File.Spelling);
  else
    File.refuse(F, "a nest of more than 1000 branches", Reason::UnstructuredFlow);
  OS << "}\n";
  File.Names.close(Outer);
}

} // namespace rmstruct

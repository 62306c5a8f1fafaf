//===- FunctionWriter.cpp - Write one function, with its arrays and pragmas ===//

#include "emit/FunctionWriter.h"

#include "analysis/graph/LoopFacts.h"
#include "emit/Directives.h"
#include "emit/LocalNames.h"
#include "emit/Structure.h"
#include "hardware/ports/Restore.h"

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

static void addDirectives(PreambleLines &Preamble, ArrayRef<std::string> Lines) {
  for (const std::string &Line : Lines)
    Preamble.push_back({Line});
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

PreambleLine definitionOf(Unit &File, Value &Storage) {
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
  } else if (!Array.IsFifo && File.Spelling.nameOf(Array.Element) == "bool") {
    // The source may copy a field that it never set. Such a `bool` could spill into its neighbours.
    Text += " = {}";
  }
  return {Text + ";", Array.Name};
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

/// The loop whose body declares \p Slot, or null. Vitis needs that of the channels of a dataflow.
static const Loop *scopeOf(const AllocaInst &Slot, const LoopInfo &Loops) {
  for (const User *U : Slot.users())
    if (fifoOperationOf(*cast<Instruction>(U)) == "open")
      return Loops.getLoopFor(cast<Instruction>(U)->getParent());
  const MDNode *Declared = Slot.getMetadata(DeclaredMetadata);
  if (!Declared)
    return nullptr;
  const StringRef Source = cast<MDString>(Declared->getOperand(0))->getString();
  const uint64_t Line = mdconst::extract<ConstantInt>(Declared->getOperand(1))->getZExtValue();
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    const Pragmas All = pragmasOfLoop(L->getLoopID());
    const Pragma *Region = findPragma(All, "dataflow");
    const DebugLoc End = L->getLocRange().getEnd();
    if (Region && End && End->getFilename() == Source && Region->Line < Line &&
        Line <= End.getLine() &&
        all_of(Slot.users(), [&](const User *U) { return L->contains(cast<Instruction>(U)); }))
      return L;
  }
  return nullptr;
}

static void describeLoopIn(Statement &Made, const Loop &L, LoopFacts &Facts) {
  Made.Label = labelOfLoop(L.getLoopID());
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

/// What each loop is to declare, and under null the function.
using Scopes = std::map<const Loop *, PreambleLines>;

/// Names the arrays of \p F, and gives their definitions with its pragmas.
static Scopes preamblesOf(Unit &File, Function &F, ArrayRef<std::string> Parameters,
                          const LoopInfo &Loops) {
  for (auto &[Storage, Array] : File.Arrays)
    if (!isa<Argument>(Storage) && File.homeOf(*Storage) == &F)
      Array.Name = File.Names.add(Array.Name);
  Scopes Made;
  PreambleLines &Outermost = Made[nullptr];
  Pragmas Own = pragmasOfFunction(F);
  if (&F != &File.Top && File.Spelling.IsVitis && !findPragma(Own, "inline"))
    Own.push_back({"inline", {{"off", ""}}});
  for (const auto &[Param, Name] : zip(F.args(), Parameters))
    addDirectives(Outermost, variableDirectives(File, pragmasOfPort(F, Param.getName()), Name,
                                                File.Arrays.contains(&Param) ? &File.arrayOf(&Param)
                                                                             : nullptr));
  // Those that name a local must come after its declaration.
  auto NamesVariable = [](const Pragma &P) { return P.option("variable").has_value(); };
  auto AddOwn = [&](bool IsLate) {
    Pragmas Chosen;
    copy_if(Own, std::back_inserter(Chosen),
            [&](const Pragma &P) { return NamesVariable(P) == IsLate; });
    addDirectives(Outermost, regionDirectives(File, F, Parameters, F.getSubprogram(), Chosen));
  };
  AddOwn(false);
  for (auto &[Storage, Array] : File.Arrays) {
    const Function *Home = File.homeOf(*Storage);
    if (isa<Argument>(Storage) || (Home ? Home : &File.Top) != &F)
      continue;
    const auto *Slot = dyn_cast<AllocaInst>(Storage);
    PreambleLines &Scope = Made[Slot ? scopeOf(*Slot, Loops) : nullptr];
    if (Home)
      Scope.push_back(definitionOf(File, *Storage));
    addDirectives(Scope, variableDirectives(File, pragmasOf(*Storage), Array.Name, &Array));
  }
  AddOwn(true);
  return Made;
}

void writeFunction(raw_ostream &OS, Unit &File, Function &F) {
  LoopFacts Facts(F);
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
  Scopes Preambles = preamblesOf(File, F, Parameters, Facts.Loops);
  auto Describe = [&](const Loop &L, Statement &Made) {
    const DebugLoc Start = L.getStartLoc();
    describeLoopIn(Made, L, Facts);
    addDirectives(Made.Preamble,
                  regionDirectives(File, F, Parameters,
                                   Start ? Start->getScope()->getSubprogram() : nullptr,
                                   pragmasOfLoop(L.getLoopID())));
    append_range(Made.Preamble, Preambles[&L]);
  };

  Expressions Writer(File, Vars, Facts.Evolution);
  const Branching Graph(F, Facts.Loops, File, Vars, Writer);
  if (const std::optional<Statements> Body =
          structure(Graph, Vars, Type::getInt1Ty(F.getContext()), Describe))
    printBody(OS, Preambles[nullptr], *Body, Vars, std::move(Names), File);
  else
    File.refuse(F, "a nest of more than 1000 branches", Reason::UnstructuredFlow);
  OS << "}\n";
  File.Names.close(Outer);
}

} // namespace rmstruct

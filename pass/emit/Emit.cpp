//===- Emit.cpp - Write a kernel as source that HLS tools accept ----------===//

#include "emit/Emit.h"

#include "emit/Adapter.h"
#include "emit/FunctionWriter.h"
#include "emit/Intrinsics.h"
#include "emit/LocalStreams.h"
#include "emit/PlainForm.h"
#include "emit/Statements.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {

constexpr StringLiteral SourceMetadata = "rm_struct.source";

static bool isCalledBeforeDefinition(Unit &File, Function &F) {
  return any_of(F.users(), [&](User *Call) {
    return isa<Instruction>(Call) &&
           File.Functions.contains(cast<Instruction>(Call)->getFunction()) &&
           File.Functions.find(cast<Instruction>(Call)->getFunction()) < File.Functions.find(&F);
  });
}

static void writeDeclarations(raw_ostream &OS, Unit &File) {
  Dialect &Spelling = File.Spelling;
  if (!File.FifoFunctions.empty())
    OS << "\n// A FIFO is a handle that only these functions look into.\n" << FifoHandleType;
  for (const auto &[Name, Does] : File.FifoFunctions)
    OS << fifoSignature(Spelling, Name, Does.first, Does.second) << ";\n";
  for (const auto &[Name, Types] : File.BitCasts) {
    const std::string From = Spelling.nameOf(Types.first), To = Spelling.nameOf(Types.second);
    OS << "\nstatic " << To << ' ' << Name << '(' << From << " given) {\n  union { " << From
       << " from; " << To << " to; } both = {given};\n  return both.to;\n}\n";
  }
  StringRef Gap = "\n";
  for (auto &[F, Own] : File.Functions)
    if (F->isDeclaration() && Own.Name != F->getName())
      printWrapped(OS << std::exchange(Gap, ""), 0, signatureOf(File, *F) + symbolLabel(*F) + ";");
    else if (!F->isDeclaration() && isCalledBeforeDefinition(File, *F))
      printWrapped(OS << std::exchange(Gap, ""), 0, "static " + signatureOf(File, *F) + ";");
  for (auto [Global, Home] : File.Homes)
    if (!Home)
      printWrapped(OS << std::exchange(Gap, ""), 0,
                   unusedMark(File.arrayOf(Global).Name, File.NamesRead) +
                       definitionOf(File, *Global).Text);
}

static std::string writeUnit(Unit &File) {
  std::string Functions, Declarations;
  raw_string_ostream FunctionText(Functions), DeclarationText(Declarations);
  for (Function *F : make_first_range(File.Functions))
    if (!F->isDeclaration())
      writeFunction(FunctionText << '\n', File, *F);
  if (!File.Obstacles.empty())
    return "";
  writeDeclarations(DeclarationText, File);
  // No compiler may fuse a product with a sum, which would round differently.
  return EmittedMark.str() + ".\n" + File.Spelling.headers() +
         (File.Spelling.UsesFloats ? "#ifdef __clang__\n#pragma STDC FP_CONTRACT OFF\n#else\n"
                                     "#pragma GCC optimize(\"fp-contract=off\")\n#endif\n"
                                   : "") +
         Declarations + Functions;
}

/// An `hls::stream` is not full when a FIFO of the user's own class would be.
static void refuseOwnCapacities(Unit &File) {
  for (const auto &[Storage, Array] : File.Arrays)
    if (!isa<Argument>(Storage) && Array.FifoOperations.contains("full"))
      File.refuse(*Storage, "the test whether '" + Array.Name + "' is full");
}

/// A port is an `hls::stream` that the caller has constructed.
static void refuseOpenedPorts(Unit &File) {
  for (Argument &Port : File.Top.args())
    if (File.Arrays.contains(&Port) && File.arrayOf(&Port).FifoOperations.contains("open"))
      File.refuse(Port, "the construction of '" + File.arrayOf(&Port).Name + "'");
}

std::vector<Obstacle> emitSource(Module &M, const KernelInterface &Kernel, const Options &Opts) {
  const bool IsVitis = Opts.Emit == "vitis";
  ValueToValueMapTy Copies;
  const std::unique_ptr<Module> Plain = CloneModule(M, Copies);
  KernelInterface Own = Kernel;
  for (KernelMemory &Memory : Own.Memories)
    Memory.Storage = Memory.Storage ? Copies.lookup(Memory.Storage) : nullptr;
  if (IsVitis)
    makeStreamsLocal(*Plain, Own);
  makePlain(*Plain);

  Unit File(*Plain->getFunction(Kernel.Top.Symbol), Own, IsVitis);
  if (IsVitis && !Opts.StreamClasses.empty())
    refuseOwnCapacities(File);
  if (IsVitis)
    refuseOpenedPorts(File);
  EmittedSource Made = {writeUnit(File), "", Kernel.Top.Symbol, "", File.Prefix};
  if (File.Obstacles.empty())
    Made.Adapter = EmittedMark.str() + ".\n" + writeAdapter(File);
  if (!File.Obstacles.empty())
    return File.Obstacles;
  raw_string_ostream(Made.Signature) << *File.Top.getFunctionType();
  for (GlobalVariable *Global : make_first_range(File.Homes))
    if (!IsVitis && File.arrayOf(Global).IsFifo)
      Made.Fifos.emplace_back(Global->getName(), File.arrayOf(Global).Name);
  Made.addTo(M);
  return {};
}

void EmittedSource::addTo(Module &M) const {
  SmallVector<Metadata *, 8> Texts;
  for (const std::string *Text : {&Kernel, &Adapter, &Symbol, &Signature, &Prefix})
    Texts.push_back(MDString::get(M.getContext(), *Text));
  for (const auto &[Before, After] : Fifos)
    Texts.append({MDString::get(M.getContext(), Before), MDString::get(M.getContext(), After)});
  NamedMDNode *List = M.getOrInsertNamedMetadata(SourceMetadata);
  List->clearOperands();
  List->addOperand(MDNode::get(M.getContext(), Texts));
}

std::optional<EmittedSource> EmittedSource::of(const Module &M) {
  const NamedMDNode *List = M.getNamedMetadata(SourceMetadata);
  if (!List || List->getNumOperands() != 1)
    return std::nullopt;
  std::vector<std::string> Texts;
  for (const MDOperand &Operand : List->getOperand(0)->operands())
    if (const auto *Text = dyn_cast_or_null<MDString>(Operand))
      Texts.push_back(Text->getString().str());
  constexpr size_t Fixed = 5;
  if (Texts.size() < Fixed)
    return std::nullopt;
  EmittedSource Found = {Texts[0], Texts[1], Texts[2], Texts[3], Texts[4]};
  for (size_t Next = Fixed; Next + 1 < Texts.size(); Next += 2)
    Found.Fifos.emplace_back(Texts[Next], Texts[Next + 1]);
  return Found;
}

} // namespace rmstruct

//===- Adapter.cpp - Let the wrapper call emitted source ------------------===//

#include "emit/Adapter.h"

#include "emit/Emit.h"
#include "emit/FunctionWriter.h"
#include "emit/Statements.h"
#include "support/Stop.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// What stands for the function `rm_struct.fifo.`\p Suffix in the adapter.
std::string simulationName(StringRef Prefix, StringRef Suffix) {
  std::string Name = (Prefix + "simulate_" + Suffix).str();
  std::replace(Name.begin(), Name.end(), '.', '_');
  return Name;
}

CType resultOfFifo(StringRef Operation, CType Element) {
  if (is_contained({"write", "open", "close"}, Operation))
    return {};
  return Operation == "read" ? Element : Element.integer(Operation == "size" ? 64 : 1, false);
}

class AdapterWriter {
public:
  explicit AdapterWriter(Unit &File)
      : File(File), Spelling(File.Spelling), DL(File.Top.getDataLayout()),
        Linkage(Spelling.IsVitis ? "extern \"C\" " : "") {}

  std::string run() {
    for (const auto &[Name, Does] : File.FifoFunctions)
      Links += fifoSignature(Spelling, Name, Does.first, Does.second) + " {\n" +
               simulated(Does.first, Does.second) + "}\n\n";
    SmallVector<std::string, 8> Ports, Arguments;
    for (Argument &Param : File.Top.args()) {
      const std::string Name = "port" + utostr(Param.getArgNo());
      const CType Own = File.Functions[&File.Top].Parameters[Param.getArgNo()];
      Ports.push_back("unsigned char *" + Name);
      Arguments.push_back(Own.Of ? get(Own, Name) : pass(Param, Name));
    }
    Ports.push_back("unsigned char *result");
    const SourceFunction &Top = File.Functions[&File.Top];
    std::string Call = Top.Name + "(" + join(Arguments, ", ") + ")";
    if (Top.Result.Of)
      Call = put(Top.Result, "result", Call);
    std::string Text;
    raw_string_ostream OS(Text);
    printWrapped(OS, 0, Linkage + signatureOf(File, File.Top) + ";");
    OS << '\n' << join(Support, "") << Links;
    printWrapped(OS, 0, Linkage + "void " + File.Prefix + "call(" + join(Ports, ", ") + ") {");
    printWrapped(OS << Before, 1, Call + ";");
    OS << After << "}\n";
    return "// The adapter between the wrapper and " + Top.Name + ". It is for simulation only.\n" +
           Spelling.headers() + "#include <stdlib.h>\n#include <string.h>\n\n" +
           (Spelling.UsesStreams ? FifoHandleType.str() : "") + Text;
  }

private:
  void support(std::string Text) {
    if (!is_contained(Support, Text))
      Support.push_back(std::move(Text));
  }

  /// Defines the functions that read and write a number as the IR stores it, and gives their tag.
  std::string access(CType T) {
    const std::string Name = Spelling.nameOf(T), Tag = Dialect::tagOf(T);
    const uint64_t Bytes = DL.getTypeStoreSize(T.Of);
    const std::string Whole = Spelling.nameOf(T.integer(std::max(T.bits(), 64U), false));
    const std::string Byte = DL.isBigEndian() ? utostr(Bytes - 1) + " - i" : "i";
    const std::string Get =
        T.isExact() ? formatv("  {0} bits = 0;\n  for (int i = {1}; i >= 0; i--)\n"
                              "    bits = (bits << 8) | ({0})at[{2}];\n  return ({3})bits;\n",
                              Whole, Bytes - 1, Byte, Name)
                          .str()
        : T.bits() == 1
            ? "  return at[0] & 1;\n"
            : formatv("  {0} value;\n  memcpy(&value, at, {1});\n  return value;\n", Name, Bytes)
                  .str();
    const std::string Put = T.isExact()
                                ? formatv("  {0} bits = ({0})({1})value;\n"
                                          "  for (int i = 0; i < {2}; i++, bits = bits >> 8)\n"
                                          "    at[{3}] = (unsigned char)(uint64_t)bits;\n",
                                          Whole, Spelling.nameOf({T.Of, false}), Bytes, Byte)
                                      .str()
                                : formatv("  memcpy(at, &value, {0});\n", Bytes).str();
    support(formatv(
        "__attribute__((unused)) static {0} get_{1}(const unsigned char *at) {{\n{2}}\n"
        "__attribute__((unused)) static void put_{1}(unsigned char *at, {0} value) {{\n{3}}\n\n",
        Name, Tag, Get, Put));
    return Tag;
  }
  std::string get(CType T, const std::string &At) { return "get_" + access(T) + "(" + At + ")"; }
  std::string put(CType T, const std::string &At, const std::string &Value) {
    return "put_" + access(T) + "(" + At + ", " + Value + ")";
  }

  /// The body of a function that does \p Operation on `fifo`, with `value` if it takes one.
  std::string simulated(StringRef Operation, CType Element) {
    std::string Suffix = Operation.str();
    if (Operation == "read" || Operation == "write")
      raw_string_ostream(Suffix) << '.' << *Element.Of;
    const std::string Name = simulationName(File.Prefix, Suffix);
    support(Linkage + "void " + Name + "(const void *fifo, unsigned char *bytes);\n\n");
    const CType Count = Element.integer(64, false), Result = resultOfFifo(Operation, Element);
    std::string Text = "  unsigned char bytes[" +
                       utostr(std::max<uint64_t>(DL.getTypeAllocSize(Element.Of), 8)) + "];\n";
    if (Operation == "write" || Operation == "holds")
      Text += "  " + put(Operation == "write" ? Element : Count, "bytes", "value") + ";\n";
    Text += "  " + Name + "(fifo, bytes);\n";
    return Result.Of ? Text + "  return " + get(Result, "bytes") + ";\n" : Text;
  }

  /// A delegate takes the place of a stream's own storage in the vendor's simulation. It may ask
  /// the bench's stream only what the kernel does.
  std::string writeDelegate(const SourceArray &Fifo, const std::string &Port) {
    const std::string Name = Port + "_link", Element = Spelling.nameOf(Fifo.Element);
    auto Member = [&](StringRef Operation, StringRef Otherwise) {
      std::string Signature =
          fifoSignature(Spelling, "ask_" + Operation.str(), Operation, Fifo.Element);
      Links += "static " + Signature + " {\n" +
               (Fifo.FifoOperations.contains(Operation.str()) ? simulated(Operation, Fifo.Element)
                                                              : ("  " + Otherwise + ";\n").str()) +
               "}\n";
    };
    Links += formatv("struct {0} final : hls::stream_delegate<sizeof({1})> {{\n", Name, Element);
    Member("read", "abort()");
    Member("write", "abort()");
    Member("full", "return false");
    Member("empty", "return true");
    Member("holds", "return value == 1 && !ask_empty(fifo)");
    Member(
        "size",
        "uint64_t count = 0;\n  while (ask_holds(fifo, count + 1))\n    count++;\n  return count");
    Links += formatv("bool read(void *to) {{ return *({0} *)to = ask_read(*fifo), true; }\n"
                     "bool read_nb(void *to) {{ return size() > 0 && read(to); }\n"
                     "void write(const void *from) {{ ask_write(*fifo, *(const {0} *)from); }\n"
                     "size_t size() {{ return ask_size(*fifo); }\n"
                     "bool full() {{ return ask_full(*fifo); }\n"
                     "fifo_t *fifo;\n};\n\n",
                     Element);
    return Name;
  }

  /// The argument for the pointer \p Param, with the code that goes before and after the call.
  std::string pass(Argument &Param, const std::string &Port) {
    const SourceArray &Array = File.arrayOf(&Param);
    uint64_t Count = 1;
    std::string Rows;
    for (const auto &[Index, Extent] : enumerate(Array.Dimensions)) {
      Count *= Extent;
      Rows += Index ? "[" + utostr(Extent) + "]" : "";
    }
    std::string Element = Spelling.nameOf(Array.Element);
    auto Shaped = [&](const std::string &Flat) {
      return "(" + Element + (Rows.empty() ? " *" : " (*)" + Rows) + ")" + Flat;
    };
    if (Array.IsFifo && !Spelling.IsVitis) {
      Element = "fifo_t";
      return (Array.Dimensions.empty() ? "*" : "") + Shaped(Port);
    }
    const uint64_t Step = DL.getTypeAllocSize(Array.Element.Of);
    const bool IsAligned =
        Param.getParamAlign().valueOrOne() >= DL.getABITypeAlign(Array.Element.Of);
    // Other code may reach a port without `noalias` while the kernel runs.
    const bool MayCopy = Param.hasNoAliasAttr();
    if (!Array.IsFifo && !Array.Element.isExact() &&
        (IsAligned || Count == 0 || !MayCopy || Array.IsVolatile))
      return Shaped(Port);
    if (!Array.IsFifo && !MayCopy)
      File.refuse(Param, "'" + Array.Name + "', which other code may reach,");
    if (Count == 0)
      File.refuse(Param, "'" + Array.Name + "', whose size is not known,");
    const std::string Copy = Port + "_copy", At = Port + " + i * " + utostr(Step);
    const std::string Each = "  for (uint64_t i = 0; i < " + utostr(Count) + "; i++)\n    ";
    if (Array.IsFifo) {
      auto Allocate = [&](const std::string &Type, const std::string &Name) {
        Before += "  " + Type + " *" + Name + " = new " + Type + "[" + utostr(Count) + "];\n";
        After += "  delete[] " + Name + ";\n";
      };
      Element = "hls::stream<" + Element + ">";
      After += Each + Copy + "[i].set_delegate(nullptr);\n";
      Allocate(Element, Copy);
      Allocate(writeDelegate(Array, Port), Port + "_links");
      Before +=
          Each +
          formatv("{0}_links[i].fifo = (fifo_t *){0} + i, {1}[i].set_delegate(&{0}_links[i]);\n",
                  Port, Copy)
              .str();
      return (Array.Dimensions.empty() ? "*" : "") + Shaped(Copy);
    }
    if (Array.IsWritten)
      After += Each + put(Array.Element, At, Copy + "[i]") + ";\n";
    // Before C++17, `new` does not align a wide `ap_int`.
    Before += formatv("  {0} *{1} = ({0} *)aligned_alloc(__alignof__({0}), {2} * sizeof({0}));\n",
                      Element, Copy, Count)
                  .str();
    Before += Each + Copy + "[i] = " + get(Array.Element, At) + ";\n";
    After += "  free(" + Copy + ");\n";
    return Shaped(Copy);
  }

  Unit &File;
  Dialect &Spelling;
  const DataLayout &DL;
  const std::string Linkage;
  std::vector<std::string> Support;
  std::string Links, Before, After;
};

/// Exports a function that takes the value for \p Operation from memory, and leaves its result
/// there.
void exportSimulation(Function &Operation, const std::string &Name) {
  IRBuilder<> Builder(Operation.getContext());
  Function *F = Function::Create(
      FunctionType::get(Builder.getVoidTy(), {Builder.getPtrTy(), Builder.getPtrTy()}, false),
      GlobalValue::ExternalLinkage, Name, Operation.getParent());
  Builder.SetInsertPoint(BasicBlock::Create(F->getContext(), "entry", F));
  SmallVector<Value *, 2> Arguments = {F->getArg(0)};
  if (Operation.arg_size() > 1)
    Arguments.push_back(
        Builder.CreateAlignedLoad(Operation.getArg(1)->getType(), F->getArg(1), Align(1)));
  if (Value *Result = Builder.CreateCall(&Operation, Arguments); !Result->getType()->isVoidTy())
    Builder.CreateAlignedStore(Result, F->getArg(1), Align(1));
  Builder.CreateRetVoid();
}

void callAdapter(Function &Flat, const std::string &Name) {
  const GlobalValue::LinkageTypes Linkage = Flat.getLinkage();
  Flat.deleteBody();
  Flat.setLinkage(Linkage);
  Flat.setAttributes(Flat.getAttributes().removeFnAttributes(Flat.getContext()));
  IRBuilder<> Builder(BasicBlock::Create(Flat.getContext(), "entry", &Flat));
  SmallVector<Value *, 16> Addresses;
  for (Argument &Param : Flat.args())
    if (Param.getType()->isPointerTy())
      Addresses.push_back(&Param);
    else
      Builder.CreateStore(&Param, Addresses.emplace_back(Builder.CreateAlloca(Param.getType())));
  Type *Result = Flat.getReturnType();
  Addresses.push_back(Builder.CreateAlloca(Result->isVoidTy() ? Builder.getInt8Ty() : Result));
  const SmallVector<Type *, 16> Types(Addresses.size(), Builder.getPtrTy());
  Builder.CreateCall(Flat.getParent()->getOrInsertFunction(
                         Name, FunctionType::get(Builder.getVoidTy(), Types, false)),
                     Addresses);
  Builder.CreateRet(Result->isVoidTy() ? nullptr : Builder.CreateLoad(Result, Addresses.back()));
}

} // namespace

std::string fifoSignature(Dialect &Spelling, StringRef Name, StringRef Operation, CType Element) {
  const CType Result = resultOfFifo(Operation, Element);
  return (Result.Of ? Spelling.nameOf(Result) : "void") + " " + Name.str() + "(fifo_t fifo" +
         (Operation == "write"   ? ", " + Spelling.nameOf(Element) + " value)"
          : Operation == "holds" ? ", uint64_t value)"
                                 : ")");
}

std::string writeAdapter(Unit &File) { return AdapterWriter(File).run(); }

Error callEmittedSource(Module &Full, const EmittedSource &Source) {
  Function *Flat = Full.getFunction(Source.Symbol);
  std::string Signature;
  if (Flat)
    raw_string_ostream(Signature) << *Flat->getFunctionType();
  if (Signature != Source.Signature)
    return createStringError("the ports of '" + Source.Symbol +
                             "' are not those of the kernel alone");
  // The kernel's symbols are the emitted source's own.
  auto Claim = [&](const std::string &Name) {
    if (GlobalValue *Namesake = Full.getNamedValue(Name))
      Namesake->setName(Name + ".bench");
    return Name;
  };
  for (const auto &[Before, After] : Source.Fifos) {
    GlobalVariable *Handles = Full.getNamedGlobal(Before);
    if (!Handles)
      return createStringError("only the kernel alone has the stream '" + Before + "'");
    Handles->setName(Claim(After));
    Handles->setLinkage(GlobalValue::ExternalLinkage);
  }
  for (Function *F : to_vector(make_pointer_range(Full)))
    if (StringRef Suffix = F->getName(); Suffix.consume_front(FifoPrefix))
      exportSimulation(*F, Claim(simulationName(Source.Prefix, Suffix)));
  Claim(Source.Prefix + "flat");
  callAdapter(*Flat, Claim(Source.Prefix + "call"));
  return Error::success();
}

} // namespace rmstruct

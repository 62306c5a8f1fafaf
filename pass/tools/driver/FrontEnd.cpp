//===- FrontEnd.cpp - Compile source with clang as a library --------------===//

#include "driver/FrontEnd.h"

#include "driver/Decays.h"
#include "support/DeclaredExtents.h"
#include "support/Unoptimised.h"

#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TargetSelect.h"

using namespace clang;

namespace rmstruct {
namespace {

/// Before version 21, the printer shares the ownership of its options.
template <typename Printer = TextDiagnosticPrinter> auto makePrinter(raw_ostream &Log) {
  static auto *const Options = new DiagnosticOptions;
  Options->ShowOptionNames = true;
  if constexpr (std::is_constructible_v<Printer, raw_ostream &, DiagnosticOptions &>)
    return Printer(Log, *Options);
  else
    return Printer(Log, new DiagnosticOptions(*Options));
}

bool isNamed(const llvm::Function &F, const FunctionDecl &Source, StringRef Name) {
  return F.getName() == Name || Source.getNameAsString() == Name ||
         (F.getSubprogram() && F.getSubprogram()->getName() == Name);
}

void noteDeclaredSizes(llvm::Function &F, const FunctionDecl &Definition) {
  std::vector<std::string> Entries;
  for (const ParmVarDecl *Param : Definition.parameters()) {
    const ConstantArrayType *Array =
        Definition.getASTContext().getAsConstantArrayType(Param->getOriginalType());
    if (Array && !Array->isZeroSize() && !Param->getName().empty())
      Entries.push_back((Param->getName() + "=" + Twine(Array->getZExtSize())).str());
  }
  if (!Entries.empty())
    F.addFnAttr(DeclaredExtentsAttribute, llvm::join(Entries, ","));
}

/// All that is asked of the preprocessor or the syntax tree hangs on this one action.
class CompileAction : public EmitLLVMOnlyAction {
public:
  CompileAction(StringRef Top, raw_ostream &Log, std::string &Bitcode)
      : Top(Top), Log(Log), Bitcode(Bitcode) {}

private:
  bool BeginInvocation(CompilerInstance &Compiler) override {
    Compiler.setVerboseOutputStream(Log);
    if (!llvm::is_contained({frontend::EmitBC, frontend::EmitLLVM},
                            Compiler.getFrontendOpts().ProgramAction)) {
      Log << "clang would write no IR; check --cflags\n";
      return false;
    }
    CodeGenOptions &Options = Compiler.getCodeGenOpts();
    Options.ClearASTBeforeBackend = false;
    IsOptimised = Options.OptimizationLevel > 0 && !Options.DisableLLVMPasses;
    Compiler.LoadRequestedPlugins();
    return llvm::all_of(Compiler.getFrontendOpts().LLVMArgs,
                        [&](StringRef Flag) { return setLLVMFlag(Flag); });
  }

  /// To parse a command line would lose the state of the tool's own.
  bool setLLVMFlag(StringRef Flag) {
    auto [Name, Value] = Flag.ltrim('-').split('=');
    llvm::cl::Option *Known = llvm::cl::getRegisteredOptions().lookup(Name);
    if (Known && !Known->addOccurrence(0, Name, Value))
      return true;
    Log << "LLVM does not take -mllvm " << Flag << '\n';
    return false;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    if (!IsOptimised)
      Consumers.push_back(createDecayKeeper());
    Consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File));
    return Consumers.back() ? std::make_unique<MultiplexConsumer>(std::move(Consumers)) : nullptr;
  }

  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    const std::unique_ptr<llvm::Module> M = takeModule();
    if (!M)
      return;
    // Clang also takes IR, if a flag says so.
    if (!IsOptimised && getCompilerInstance().hasASTConsumer()) {
      removeIdentities(*M);
      showUnoptimised(*M);
    }
    if (!Top.empty() && getCompilerInstance().hasASTConsumer())
      noteSizesOfTop(*M);
    llvm::raw_string_ostream Out(Bitcode);
    llvm::WriteBitcodeToFile(*M, Out, /*ShouldPreserveUseListOrder=*/true);
  }

  void noteSizesOfTop(llvm::Module &M) const {
    for (llvm::Function &F : M) {
      const auto *Source = dyn_cast_or_null<FunctionDecl>(
          F.isDeclaration() ? nullptr : getCodeGenerator()->GetDeclForMangledName(F.getName()));
      if (Source && Source->getDefinition() && isNamed(F, *Source, Top))
        noteDeclaredSizes(F, *Source->getDefinition());
    }
  }

  const StringRef Top;
  raw_ostream &Log;
  std::string &Bitcode;
  bool IsOptimised = false;
};

} // namespace

llvm::Expected<std::string> runFrontEnd(std::vector<std::string> Command, StringRef Top) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmParsers();
  // Clang finds its own headers from where its program really is.
  if (SmallString<128> Program; !llvm::sys::fs::real_path(Command.front(), Program))
    Command.front() = Program.str();

  std::string Messages;
  std::string Bitcode;
  llvm::raw_string_ostream Log(Messages);
  TextDiagnosticPrinter Printer = makePrinter(Log);
  const auto Files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  tooling::ToolInvocation Invocation(
      std::move(Command), std::make_unique<CompileAction>(Top, Log, Bitcode), Files.get());
  Invocation.setDiagnosticConsumer(&Printer);
  if (!Invocation.run() || Printer.getNumErrors() > 0 || Bitcode.empty())
    return llvm::createStringError("does not compile:\n" + StringRef(Messages).rtrim());
  return Bitcode;
}

} // namespace rmstruct

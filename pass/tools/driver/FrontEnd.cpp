//===- FrontEnd.cpp - Compile source with clang as a library --------------===//

#include "driver/FrontEnd.h"

#include "driver/Decays.h"
#include "support/DeclaredExtents.h"
#include "support/StructAssignments.h"
#include "support/Unoptimised.h"

#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Passes/PassBuilder.h"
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
  const ASTContext &Context = Definition.getASTContext();
  auto Note = [&](StringRef Name, QualType Passed, QualType Written) {
    const QualType Element = Passed->getPointeeType();
    if (Name.empty() || !(Passed->isPointerType() || Passed->isReferenceType()) ||
        !Element->isObjectType() || Element->isIncompleteType() || !Element->isConstantSizeType())
      return;
    const ConstantArrayType *Array = Context.getAsConstantArrayType(Written);
    Entries.push_back((Name + "=" + Twine(Array ? Array->getZExtSize() : 0) + "x" +
                       Twine(Context.getTypeSizeInChars(Element).getQuantity()))
                          .str());
  };
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
      Method && Method->isImplicitObjectMemberFunction())
    Note("this", Method->getThisType(), Method->getThisType());
  for (const ParmVarDecl *Param : Definition.parameters())
    Note(Param->getName(), Param->getType(), Param->getOriginalType());
  if (!Entries.empty())
    F.addFnAttr(DeclaredExtentsAttribute, llvm::join(Entries, ","));
}

/// Tells the copies and fills that the source calls for by name from those that clang makes up.
/// It reads tokens, since those are the same for all instances of a template and all uses of a
/// macro.
class WrittenCalls {
public:
  void watch(Preprocessor &Tokens) {
    Tokens.setTokenWatcher([this, &Tokens](const Token &Next) { see(Next, Tokens); });
  }

  void listAssignments(llvm::Module &M) const {
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : llvm::instructions(F))
        if (auto *Block = dyn_cast<llvm::MemIntrinsic>(&I);
            Block && I.getDebugLoc() &&
            !Places.contains({I.getDebugLoc().getLine(), I.getDebugLoc().getCol()}))
          StructAssignments::add(*Block);
  }

private:
  /// A call has the place of its first token, which may come before the name: `(::std::memcpy)(`.
  void see(const Token &Next, const Preprocessor &Tokens) {
    if (!Next.isOneOf(tok::identifier, tok::coloncolon, tok::l_paren, tok::star, tok::amp) &&
        !Next.is(tok::kw___builtin_bit_cast))
      return Run.clear();
    Run.push_back(Next.getLocation());
    const StringRef Name = Next.getIdentifierInfo() ? Next.getIdentifierInfo()->getName() : "";
    if (!Name.starts_with("__builtin_") &&
        !llvm::is_contained({"memcpy", "mempcpy", "memmove", "memset", "bzero", "bcopy"}, Name))
      return;
    for (const SourceLocation At : std::exchange(Run, {}))
      if (const PresumedLoc Place = Tokens.getSourceManager().getPresumedLoc(At); Place.isValid())
        Places.insert({Place.getLine(), Place.getColumn()});
  }

  SmallVector<SourceLocation> Run;
  /// Without the file, so this errs only towards taking an assignment for a call.
  llvm::DenseSet<std::pair<unsigned, unsigned>> Places;
};

struct AssignmentLister : llvm::PassInfoMixin<AssignmentLister> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &) const {
    Calls.listAssignments(M);
    return llvm::PreservedAnalyses::all();
  }

  const WrittenCalls &Calls;
};

/// All that is asked of the preprocessor or the syntax tree hangs on this one action.
class CompileAction : public EmitLLVMOnlyAction {
public:
  CompileAction(StringRef Top, bool IsPlain, raw_ostream &Log, std::string &Bitcode)
      : Top(Top), IsPlain(IsPlain), Log(Log), Bitcode(Bitcode) {}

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
    // The tokens of a precompiled header or of clang's modules do not come by.
    if (!Top.empty() && Compiler.getPreprocessorOpts().ImplicitPCHInclude.empty() &&
        !Compiler.getLangOpts().Modules)
      watchCalls(Compiler);
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    if (!IsOptimised && !IsPlain)
      Consumers.push_back(createDecayKeeper());
    Consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File));
    return Consumers.back() ? std::make_unique<MultiplexConsumer>(std::move(Consumers)) : nullptr;
  }

  void watchCalls(CompilerInstance &Compiler) {
    WrittenCalls &Seen = Calls.emplace();
    Seen.watch(Compiler.getPreprocessor());
    if (IsOptimised)
      Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
          [&Seen](llvm::PassBuilder &Builder) {
            Builder.registerPipelineStartEPCallback(
                [&Seen](llvm::ModulePassManager &Passes, llvm::OptimizationLevel) {
                  Passes.addPass(AssignmentLister{{}, Seen});
                });
          });
  }

  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    const std::unique_ptr<llvm::Module> M = takeModule();
    if (!M)
      return;
    // Clang also takes IR, if a flag says so.
    if (!IsOptimised && !IsPlain && getCompilerInstance().hasASTConsumer()) {
      removeIdentities(*M);
      showUnoptimised(*M);
      if (Calls)
        Calls->listAssignments(*M);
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
  const bool IsPlain;
  raw_ostream &Log;
  std::string &Bitcode;
  bool IsOptimised = false;
  std::optional<WrittenCalls> Calls;
};

} // namespace

static llvm::Expected<std::string> runClang(std::vector<std::string> Command, StringRef Top,
                                            bool IsPlain) {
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
      std::move(Command), std::make_unique<CompileAction>(Top, IsPlain, Log, Bitcode), Files.get());
  Invocation.setDiagnosticConsumer(&Printer);
  if (!Invocation.run() || Printer.getNumErrors() > 0 || Bitcode.empty())
    return llvm::createStringError("does not compile:\n" + StringRef(Messages).rtrim());
  return Bitcode;
}

llvm::Expected<std::string> runFrontEnd(std::vector<std::string> Command, StringRef Top) {
  return runClang(std::move(Command), Top, /*IsPlain=*/false);
}

llvm::Expected<std::string> runPlainFrontEnd(std::vector<std::string> Command) {
  return runClang(std::move(Command), "", /*IsPlain=*/true);
}

} // namespace rmstruct

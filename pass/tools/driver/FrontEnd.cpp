//===- FrontEnd.cpp - Compile source with clang as a library --------------===//

#include "driver/FrontEnd.h"

#include "driver/ComplexProducts.h"
#include "driver/Decays.h"
#include "driver/PragmaWriter.h"
#include "driver/SynthesisMacro.h"
#include "driver/Tool.h"
#include "report/PragmaReport.h"
#include "support/DeclaredExtents.h"
#include "support/SourceNames.h"
#include "support/StructAssignments.h"
#include "support/Successor.h"
#include "support/Unoptimised.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/GlobalDecl.h"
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

using ModuleOrError = llvm::Expected<std::unique_ptr<llvm::Module>>;

/// Before version 21, the printer shares the ownership of its options.
template <typename Printer = TextDiagnosticPrinter> auto makePrinter(raw_ostream &Log) {
  static auto *const Options = new DiagnosticOptions;
  Options->ShowOptionNames = true;
  if constexpr (std::is_constructible_v<Printer, raw_ostream &, DiagnosticOptions &>)
    return Printer(Log, *Options);
  else
    return Printer(Log, new DiagnosticOptions(*Options));
}

/// Clang makes no code for a static or inline function that nothing calls, such as a member that is
/// defined in its class. \p Name starts with "::", and may lack outer scopes.
void requireDefinitions(StringRef Name, const DeclContext &Scope, CodeGenerator &Generator) {
  const SourceManager &Sources = Scope.getParentASTContext().getSourceManager();
  for (const Decl *Declared : Scope.noload_decls()) {
    const auto *F = dyn_cast<FunctionDecl>(Declared);
    if (Declared->isTemplated() || Sources.isInSystemHeader(Declared->getLocation()))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(Declared))
      requireDefinitions(Name, *cast<DeclContext>(Declared), Generator);
    else if (F && F->doesThisDeclarationHaveABody() && !F->isConsteval() &&
             !isa<CXXConstructorDecl, CXXDestructorDecl>(F) &&
             StringRef("::" + F->getQualifiedNameAsString()).ends_with(Name))
      Generator.GetAddrOfGlobal(F, /*isForDefinition=*/false);
  }
}

/// "::Block::run" for `Block::run(int)`.
std::string scopedNameOf(StringRef Top) {
  const size_t Call = Top.find("operator()");
  Top = Top.take_front(Top.find('(', Call == StringRef::npos ? 0 : Top.find(')', Call)));
  return "::" + Top.ltrim(':').rtrim().str();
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

  void listAssignments(llvm::Module &M) {
    // All of a macro has one place, so its other stores would pass for parts of its assignments.
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : llvm::instructions(F))
        if (auto *Store = dyn_cast<llvm::StoreInst>(&I);
            Store && I.getDebugLoc() && !isa<llvm::AllocaInst>(Store->getPointerOperand()) &&
            MacrosThatAssign.contains(placeOf(I)))
          Places.insert(placeOf(I));
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : llvm::instructions(F))
        if (auto *Block = dyn_cast<llvm::MemIntrinsic>(&I);
            Block && I.getDebugLoc() && !Places.contains(placeOf(I)))
          StructAssignments::add(*Block);
  }

private:
  using LineAndColumn = std::pair<unsigned, unsigned>;

  static LineAndColumn placeOf(const llvm::Instruction &I) {
    return {I.getDebugLoc().getLine(), I.getDebugLoc().getCol()};
  }

  static void note(llvm::DenseSet<LineAndColumn> &All, SourceLocation At,
                   const Preprocessor &Tokens) {
    if (const PresumedLoc Place = Tokens.getSourceManager().getPresumedLoc(At); Place.isValid())
      All.insert({Place.getLine(), Place.getColumn()});
  }

  /// A call has the place of its first token, which may come before the name: `(::std::memcpy)(`.
  void see(const Token &Next, const Preprocessor &Tokens) {
    if (Next.is(tok::equal) && Next.getLocation().isMacroID())
      note(MacrosThatAssign, Next.getLocation(), Tokens);
    if (!Next.isOneOf(tok::identifier, tok::coloncolon, tok::l_paren, tok::star, tok::amp) &&
        !Next.is(tok::kw___builtin_bit_cast))
      return Run.clear();
    Run.push_back(Next.getLocation());
    const StringRef Name = Next.getIdentifierInfo() ? Next.getIdentifierInfo()->getName() : "";
    if (!Name.starts_with("__builtin_") &&
        !llvm::is_contained({"memcpy", "mempcpy", "memmove", "memset", "bzero", "bcopy"}, Name))
      return;
    for (const SourceLocation At : std::exchange(Run, {}))
      note(Places, At, Tokens);
  }

  SmallVector<SourceLocation> Run;
  /// Without the file, so this errs only towards taking an assignment for a call.
  llvm::DenseSet<LineAndColumn> Places;
  llvm::DenseSet<LineAndColumn> MacrosThatAssign;
};

/// Runs when the source has been read, after the consumers before it.
struct StepAfterParsing : ASTConsumer {
  explicit StepAfterParsing(std::function<void(ASTContext &)> Step) : Step(std::move(Step)) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Context.getDiagnostics().hasErrorOccurred())
      Step(Context);
  }

  std::function<void(ASTContext &)> Step;
};

struct StepBeforeOptimising : llvm::PassInfoMixin<StepBeforeOptimising> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &) const {
    Step(M);
    return llvm::PreservedAnalyses::none();
  }

  std::function<void(llvm::Module &)> Step;
};

struct Compilation {
  llvm::LLVMContext &Context;
  KernelOptions Kernel = {};
  /// Nothing is added to what the clang program would write.
  bool IsPlain = false;

  /// The design's own files ask whether they are compiled for synthesis.
  bool TestsSynthesisMacro = false;
  std::unique_ptr<llvm::Module> Made = {};
};

/// All that is asked of the preprocessor or the syntax tree hangs on this one action.
class CompileAction : public EmitLLVMOnlyAction {
public:
  CompileAction(Compilation &Job, raw_ostream &Log)
      : EmitLLVMOnlyAction(&Job.Context), Job(Job), Log(Log) {}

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
    if (Job.Kernel.IsAlone)
      Compiler.getPreprocessorOpts().Macros.emplace(Compiler.getPreprocessorOpts().Macros.begin(),
                                                    "__SYNTHESIS__", /*IsUndef=*/false);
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
    std::unique_ptr<ASTConsumer> Generator = EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File);
    if (Job.IsPlain || !Generator)
      return Generator;
    Preprocessor &Source = Compiler.getPreprocessor();
    hideSynthesisMacroFromModels(Source, Job.TestsSynthesisMacro);
    if (Job.Kernel.IsHardware && !Compiler.getLangOpts().OpenCL)
      Source.setPredefines(Source.getPredefines() + ComplexProducts.str());
    notePragmaLines(Source, Pragmas);
    // The tokens of a precompiled header or of clang's modules do not come by.
    if (!Job.Kernel.Top.empty() && Compiler.getPreprocessorOpts().ImplicitPCHInclude.empty() &&
        !Compiler.getLangOpts().Modules)
      Calls.emplace().watch(Source);

    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    if (!IsOptimised)
      Consumers.push_back(createDecayKeeper());
    if (!Job.Kernel.Top.empty())
      Consumers.push_back(std::make_unique<StepAfterParsing>([this](ASTContext &Context) {
        requireDefinitions(scopedNameOf(Job.Kernel.Top), *Context.getTranslationUnitDecl(),
                           *getCodeGenerator());
      }));
    Consumers.push_back(std::move(Generator));
    if (IsOptimised)
      Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
          [this](llvm::PassBuilder &Builder) {
            Builder.registerPipelineStartEPCallback([this](llvm::ModulePassManager &Passes,
                                                           llvm::OptimizationLevel) {
              Passes.addPass(StepBeforeOptimising{{}, [this](llvm::Module &M) { annotate(M); }});
            });
          });
    else
      Consumers.push_back(std::make_unique<StepAfterParsing>([this](ASTContext &) {
        if (llvm::Module *M = getCodeGenerator()->GetModule())
          annotate(*M);
      }));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  /// \p M is as clang has generated it, and the parser still exists.
  void annotate(llvm::Module &M) {
    if (!IsOptimised) {
      removeIdentities(M);
      showUnoptimised(M);
    }
    for (const StringRef Name : ComplexProductNames)
      if (llvm::Function *Product = M.getFunction(Name);
          Product && !Product->isDeclaration() && Job.Kernel.IsHardware) {
        internalise(*Product);
        Product->setName("complex.product");
      }
    if (Calls)
      Calls->listAssignments(M);
    if (!Job.Kernel.Top.empty())
      for (llvm::Function *F : findFunctions(M, Job.Kernel.Top))
        if (const auto *Source = dyn_cast_or_null<FunctionDecl>(
                getCodeGenerator()->GetDeclForMangledName(F->getName()));
            Source && Source->getDefinition())
          noteDeclaredSizes(*F, *Source->getDefinition());
    writePragmas(M, Pragmas, getCompilerInstance().getSema(), *getCodeGenerator());
    if (IsOptimised && !Pragmas.empty())
      BeforeOptimising = findPragmas(M, nullptr);
  }

  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    std::unique_ptr<llvm::Module> M = takeModule();
    if (!M)
      return;
    if (!BeforeOptimising.empty())
      for (const PragmaReport &Entry : accountForPragmas(BeforeOptimising, *M, nullptr))
        if (!Entry.Why.empty())
          ignorePragma(*M, Entry.What, Entry.Why);
    // A module that is read from a file has none.
    for (const llvm::GlobalValue &Symbol : M->global_values())
      Symbol.removeDeadConstantUsers();
    Job.Made = std::move(M);
  }

  Compilation &Job;
  raw_ostream &Log;
  bool IsOptimised = false;
  std::optional<WrittenCalls> Calls;
  std::vector<PragmaLine> Pragmas;
  std::vector<PragmaReport> BeforeOptimising;
};

ModuleOrError runClang(std::vector<std::string> Command, Compilation &Job) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmParsers();
  // Clang finds its own headers from where its program really is.
  if (SmallString<128> Program; !llvm::sys::fs::real_path(Command.front(), Program))
    Command.front() = Program.str();

  std::string Messages;
  llvm::raw_string_ostream Log(Messages);
  TextDiagnosticPrinter Printer = makePrinter(Log);
  const auto Files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  tooling::ToolInvocation Invocation(std::move(Command), std::make_unique<CompileAction>(Job, Log),
                                     Files.get());
  Invocation.setDiagnosticConsumer(&Printer);
  const bool DiscardedNames = Job.Context.shouldDiscardValueNames();
  const bool HasRun = Invocation.run();
  // Clang takes the context for its own.
  Job.Context.setDiscardValueNames(DiscardedNames);
  Job.Context.setDefaultTargetCPU("");
  Job.Context.setDefaultTargetFeatures("");
  if (!HasRun || Printer.getNumErrors() > 0 || !Job.Made)
    return llvm::createStringError("does not compile:\n" + StringRef(Messages).rtrim());
  return std::move(Job.Made);
}

} // namespace

ModuleOrError runFrontEnd(std::vector<std::string> Command, KernelOptions Kernel,
                          llvm::LLVMContext &Context) {
  Compilation Job = {.Context = Context, .Kernel = Kernel};
  ModuleOrError Made = runClang(Command, Job);
  if (Kernel.TestsSynthesisMacro)
    *Kernel.TestsSynthesisMacro |= Job.TestsSynthesisMacro;
  if (Made || !Kernel.IsAlone || !Job.TestsSynthesisMacro)
    return Made;
  // A test bench may use what only a simulation has.
  const std::string Failure = toString(Made.takeError());
  Kernel.IsAlone = false;
  Made = runFrontEnd(std::move(Command), std::move(Kernel), Context);
  const StringRef UpToError =
      StringRef(Failure).take_front(Failure.find('\n', Failure.find("error:")));
  if (Made)
    reportWarning("a file is compiled without __SYNTHESIS__, since with it: " +
                  UpToError.substr(UpToError.rfind('\n') + 1));
  return Made;
}

llvm::Expected<std::string> runPlainFrontEnd(std::vector<std::string> Command) {
  llvm::LLVMContext Context;
  Compilation Job = {.Context = Context, .IsPlain = true};
  ModuleOrError Made = runClang(std::move(Command), Job);
  if (!Made)
    return Made.takeError();
  std::string Bitcode;
  llvm::raw_string_ostream Out(Bitcode);
  llvm::WriteBitcodeToFile(**Made, Out, /*ShouldPreserveUseListOrder=*/true);
  return Bitcode;
}

} // namespace rmstruct

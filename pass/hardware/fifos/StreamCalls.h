//===- StreamCalls.h - Replace the members of FIFO classes by operations on fields ===//
//
// This runs before the plan. In the kernel, a member's body gives way to calls
// that carry one scalar each, so that the element is split like any variable:
//
//   b = in.read();     becomes     fetch(in); b.data = get.0(in); b.last = get.1(in);
//
// To the plan a stream is one field, so one that is a member becomes a piece like
// any other. Its address reaches the real members through a call that the plan
// takes for a library's: it uses the bytes of that field, and keeps no pointer.
//
// The real members stay outside the kernel, behind functions that simulate each
// operation on the real object. For hardware, `makeFifos` ties the two together.
// Otherwise the kernel calls those functions directly.
//
// Hardware has one way to read and one to write, and asks before a transfer that
// must not block. So that the simulation calls the very member that the source
// does, the kernel tells it which; `--kernel-only` leaves those calls out.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMCALLS_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMCALLS_H

#include "hardware/fifos/StreamClasses.h"
#include "hardware/fifos/StreamRegisters.h"

#include <deque>

namespace rmstruct {

struct TopFunction;

enum class StreamOp : uint8_t {
  /// In the order of the table that a simulated FIFO has.
  Get,
  Put,
  Empty,
  Full,
  Size,
  Holds,
  Open,
  Close,
  /// They come before the first `Get` and after the last `Put` of an element.
  Fetch,
  Send,
  /// It only says that a port is a stream.
  Note,
  /// A call that only the simulation needs.
  Simulate,
  /// So is this, but it needs the real object.
  SetName,
};

struct StreamClass {
  const llvm::DICompositeType *Source;
  /// `Source`, and what the other files of a linked module have for the same class.
  llvm::SmallVector<const llvm::DICompositeType *, 1> Descriptions = {};
  const llvm::DIType *Element = nullptr;
  std::vector<StreamField> Fields = {};
  /// Those that the module has, other than any that only calls members. Good until the plan.
  llvm::MapVector<llvm::Function *, StreamMember> Members = {};
  /// Why the kernel's calls of its members cannot be replaced; empty if they can.
  std::string Refusal = {};
  /// The members that the kernel calls. After the plan only their number is good.
  std::vector<llvm::GlobalValue *> Called = {};
  /// The most that a member claims of the object.
  llvm::Align Alignment = {};
  /// The element that is on its way, in the original layout.
  llvm::GlobalVariable *Buffer = nullptr;
  /// A *transfer* moves an element between the buffer and an object by one real member, and returns
  /// whether it could. This holds the one that is to run next, or null for the usual one.
  llvm::GlobalVariable *Next = nullptr;
  /// The usual transfers, for `Fetch` and `Send`.
  std::map<StreamOp, llvm::Function *> Usual = {};
  /// The first that reads and must not block.
  llvm::Function *Attempt = nullptr;
  /// The first that writes and must not block.
  llvm::Function *WriteAttempt = nullptr;
  /// Functions that do an operation that is a test, `Fetch` or `Send` on the real object.
  std::map<StreamOp, llvm::Function *> Real = {};
  /// Those that store a scalar of each field in the buffer.
  std::map<unsigned, llvm::Function *> Offers = {};

  /// Those that construct a static object unless that has been done.
  llvm::SmallPtrSet<llvm::Function *, 2> Constructors = {};

  /// Null if the module has none.
  llvm::Function *memberFor(StreamMember Kind) const;
  bool isKnown() const { return isKnownStream(*Source); }
};

/// What a function that the kernel calls in the place of a member stands for. Its parameters are
/// the object, then for `Get` and `Put` the number of the scalar in its field, then any value.
/// `Open` and `SetName` take a name. For `Simulate`, those of `Real` follow the object.
struct PendingOp {
  StreamClass *Class;
  StreamOp Does;
  unsigned Field;
  /// What does it on the real object.
  llvm::Function *Real;
};

class StreamCalls {
public:
  /// Finds the classes whose members \p Top calls, and makes each one field in \p Types. Fails if
  /// FIFOs that were asked for could not do what a class does, or if an option names nothing.
  static llvm::Expected<std::unique_ptr<StreamCalls>> create(llvm::Function &Top, TypeShapes &Types,
                                                             const Options &Opts);

  /// What the kernel calls instead of the callee of \p Call; null to keep that.
  llvm::Function *substitute(llvm::CallBase &Call);
  /// Prepares the rest of the module for the plan, once the kernel has its substitutes.
  llvm::Error finish(TopFunction &Top);
  /// After the rewrite: removes the calls that have kept the plan out of the real members.
  void removeBarriers();
  /// Has the operations that are left go to the real objects, and hides the simulation's symbols.
  void callRealObjects();

  /// Null unless \p I is the call of an operation.
  const PendingOp *pendingAt(const llvm::Instruction &I) const;
  /// The streams in a variable of type \p Whole, which may be null.
  llvm::ArrayRef<HeldStream> streamsIn(const llvm::DIType *Whole);
  /// Null unless the fields of its elements are known.
  StreamClass *classOf(const HeldStream &Held);
  const llvm::MapVector<llvm::Function *, PendingOp> &pending() const { return Pending; }
  const Encodings &encodings() const { return Codes; }

  /// A function of the simulation, whose body is an `unreachable` until `finishBody`.
  llvm::Function *define(llvm::FunctionType *Type, const llvm::Twine &Name);
  /// Has the kernel call \p Real with \p Arguments if the stream at \p Object is simulated.
  void emitSimulated(llvm::IRBuilderBase &Builder, StreamClass &Class, llvm::Function &Real,
                     llvm::Value *Object, llvm::ArrayRef<llvm::Value *> Arguments = {});

  /// For a function of the simulation, the declaration that the kernel calls until it is finished.
  llvm::MapVector<llvm::Function *, llvm::Function *> Hidden;

private:
  using Member = StreamMember;

  StreamCalls(llvm::Module &M, TypeShapes &Types, Encodings Codes, const Options &Opts)
      : M(M), Types(Types), Codes(std::move(Codes)), Opts(Opts) {}
  void addClass(const llvm::DICompositeType &Source);
  bool onlyCallsMembers(llvm::Function &F, unsigned Depth = 0) const;
  void checkMember(StreamClass &Class, llvm::Function &F, Member Kind);
  llvm::Error survey(llvm::Function &Top);
  llvm::Error findFields(StreamClass &Class);
  bool prepare(StreamClass &Class);
  std::optional<StreamRegisters> registersOf(const StreamClass &Class, llvm::Function &F,
                                             Member Kind) const;
  llvm::Value *emitBarrier(llvm::IRBuilderBase &Builder, const StreamClass &Class,
                           llvm::Value *Object);
  llvm::Function *writeOrStop(StreamClass &Class);
  llvm::Function *simulate(StreamClass &Class, StreamOp Does);
  llvm::Function *pending(StreamClass &Class, StreamOp Does, unsigned Field = 0,
                          llvm::Function *Real = nullptr);
  llvm::Function *replaceWhole(StreamClass &Class, llvm::Function &Old, StreamOp Does);
  llvm::Function *defineTransfer(StreamClass &Class, llvm::Function &Old, Member Kind,
                                 const std::optional<StreamRegisters> &Registers);
  void emitChoice(llvm::IRBuilderBase &Builder, StreamClass &Class, llvm::Function &Transfer,
                  llvm::Value *Object);
  void emitOffer(llvm::IRBuilderBase &Builder, StreamClass &Class, llvm::Value *Object,
                 llvm::Value *Element);
  llvm::Function *replaceTest(StreamClass &Class, llvm::Function &Old, Member Kind);
  llvm::Function *replaceTransfer(StreamClass &Class, llvm::Function &Old, Member Kind);
  llvm::Function *defineSubstitute(llvm::Function &Old);
  llvm::Error prove(StreamClass &Class, llvm::Function &Flat);
  void guardOtherCalls(llvm::Function &Flat);

  llvm::Module &M;
  TypeShapes &Types;
  const Encodings Codes;
  const Options &Opts;
  std::deque<StreamClass> Classes;
  /// Those that are one field to the plan.
  llvm::DenseMap<const llvm::DIType *, StreamClass *> Sealed;
  std::map<const llvm::DIType *, std::vector<HeldStream>> HeldBy;
  llvm::StringMap<std::pair<StreamClass *, const llvm::DISubprogram *>> Members;
  llvm::MapVector<llvm::Function *, llvm::Function *> Substitutes;
  llvm::MapVector<llvm::Function *, PendingOp> Pending;
  /// The symbols that it has added. They are visible, so that the plan leaves them alone.
  std::vector<llvm::WeakVH> Added;
};

/// Makes the function that \p Builder is in return \p Result, in the place of the instruction that
/// \p Builder is before.
void finishBody(llvm::IRBuilderBase &Builder, llvm::Value *Result);

/// Has \p Call go to the real object and its class's buffer.
void callDirectly(llvm::CallInst &Call, const PendingOp &Op);

/// The address of the element among the parameters of \p Member; null if it travels in registers.
llvm::Argument *elementOf(llvm::Function &Member);
/// The number of the parameter of \p Member that is the stream.
unsigned thisOf(const llvm::Function &Member);
/// Whether the constructor or destructor \p Member is given no more than a name.
bool isPlainLifetime(const llvm::Function &Member, const llvm::DISubprogram &Source);

/// The type of an operation that takes no value of a field.
llvm::FunctionType *typeOf(StreamOp Does, llvm::LLVMContext &Context);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMCALLS_H

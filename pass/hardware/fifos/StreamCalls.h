//===- StreamCalls.h - Replace the members of FIFO classes by operations on fields ===//
//
// This runs before the plan. In the kernel, a member's body gives way to calls
// that carry one scalar each, so that the element is split like any variable:
//
//   b = in.read();     becomes     fetch(in); b.data = get.0(in); b.last = get.1(in);
//
// The real members stay outside the kernel, behind functions that simulate each
// operation on the real object. `makeFifos` ties the two together.
//
// Hardware has one way to read and one to write, and asks before a transfer that
// must not block. So that the simulation calls the very member that the source
// does, the kernel tells it which; `--kernel-only` leaves those calls out.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMCALLS_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMCALLS_H

#include "RmStruct/RmStruct.h"
#include "hardware/fifos/StreamRegisters.h"

#include <deque>

namespace rmstruct {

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
};

/// What a member of a FIFO class does.
enum class StreamMember : uint8_t {
  None,
  Read,
  ReadInto,
  TryRead,
  Write,
  TryWrite,
  Empty,
  Full,
  Size,
  Holds,
  Open,
  Close
};

struct StreamClass {
  const llvm::DICompositeType *Source;
  const llvm::DIType *Element = nullptr;
  std::vector<StreamField> Fields = {};
  /// Those that the module has.
  llvm::MapVector<llvm::Function *, StreamMember> Members = {};
  /// The element that is on its way, in the original layout.
  llvm::GlobalVariable *Buffer = nullptr;
  /// A *transfer* moves an element between the buffer and an object by one real member, and returns
  /// whether it could. This holds the one that is to run next, or null for the usual one.
  llvm::GlobalVariable *Next = nullptr;
  /// The usual transfers, for `Fetch` and `Send`.
  std::map<StreamOp, llvm::Function *> Usual = {};
  /// The first that reads and must not block.
  llvm::Function *Attempt = nullptr;
  /// Functions that do an operation, other than `Get` and `Put`, on the real object.
  std::map<StreamOp, llvm::Function *> Real = {};
  /// Those that store a scalar of each field in the buffer.
  std::map<unsigned, llvm::Function *> Offers = {};

  /// Those that construct a static object unless that has been done.
  llvm::SmallPtrSet<llvm::Function *, 2> Constructors = {};

  /// Null if the module has none.
  llvm::Function *memberFor(StreamMember Kind) const;
  /// Whether it is `hls::stream` or `ac_channel`.
  bool isKnown() const;
};

/// What a function that the kernel calls in the place of a member stands for. Its parameters are
/// the object, then for `Get` and `Put` the number of the scalar in its field, then any value.
/// For `Simulate`, those of `Real` follow the object.
struct PendingOp {
  StreamClass *Class;
  StreamOp Does;
  unsigned Field;
  /// What does it on the real object.
  llvm::Function *Real;
};

/// Whether \p Type is a FIFO class under \p Opts.
bool isStreamClass(const llvm::DIType &Type, const Options &Opts);

class StreamCalls {
public:
  /// Fails if a `--width` or `--stream` names nothing.
  static llvm::Expected<std::unique_ptr<StreamCalls>> create(llvm::Module &M, TypeShapes &Types,
                                                             const Options &Opts);

  /// What the kernel calls instead of the callee of \p Call; null if that is no member of a stream.
  llvm::Function *substitute(llvm::CallBase &Call);
  /// Notes the ports of \p Flat that are streams. Fails if FIFOs could not do what a class
  /// does for the kernel.
  llvm::Error finish(llvm::Function &Flat);

  const PendingOp *pendingOf(const llvm::Function *F) const;
  /// Whether \p Type is \p Class, or only derives from it.
  static bool isStream(const llvm::DIType *Type, const StreamClass &Class);
  const Encodings &encodings() const { return Codes; }

  /// A function of the simulation, whose body is an `unreachable` until `finishBody`.
  llvm::Function *define(llvm::FunctionType *Type, const llvm::Twine &Name);
  /// Has the kernel call \p Real with \p Arguments if the stream at \p Object is simulated.
  void emitSimulated(llvm::IRBuilderBase &Builder, StreamClass &Class, llvm::Function &Real,
                     llvm::Value *Object, llvm::ArrayRef<llvm::Value *> Arguments = {});

  /// The symbols that it has added. They are visible, so that the plan leaves them alone.
  std::vector<llvm::WeakVH> Added;
  /// For such a function, the declaration that the kernel calls until it is finished.
  llvm::MapVector<llvm::Function *, llvm::Function *> Hidden;

private:
  using Member = StreamMember;

  StreamCalls(llvm::Module &M, TypeShapes &Types, Encodings Codes, bool IsKernelOnly)
      : M(M), Types(Types), Codes(std::move(Codes)), IsKernelOnly(IsKernelOnly) {}
  static Member kindOf(const llvm::DISubprogram &Source);
  bool prepare(StreamClass &Class);
  llvm::Function *simulate(StreamClass &Class, StreamOp Does);
  llvm::Function *pending(StreamClass &Class, StreamOp Does, unsigned Field = 0,
                          llvm::Function *Real = nullptr);
  llvm::Function *replaceLifetime(StreamClass &Class, llvm::CallBase &Call, StreamOp Does);
  llvm::Function *defineTransfer(StreamClass &Class, llvm::Function &Old, Member Kind,
                                 const std::optional<StreamRegisters> &Registers);
  void emitChoice(llvm::IRBuilderBase &Builder, StreamClass &Class, llvm::Function &Transfer,
                  llvm::Value *Object);
  void emitOffer(llvm::IRBuilderBase &Builder, StreamClass &Class, llvm::Value *Object,
                 llvm::Value *Element);
  llvm::Function *replaceTest(StreamClass &Class, llvm::Function &Old, Member Kind);
  llvm::Function *replaceTransfer(StreamClass &Class, llvm::Function &Old, Member Kind);
  llvm::Function *defineSubstitute(llvm::Function &Old);
  void prove(StreamClass &Class, llvm::Function &Flat);
  void refuse(const StreamClass &Class, const llvm::Twine &Cause);

  llvm::Module &M;
  TypeShapes &Types;
  const Encodings Codes;
  const bool IsKernelOnly;
  std::deque<StreamClass> Classes;
  llvm::StringMap<std::pair<StreamClass *, const llvm::DISubprogram *>> Members;
  llvm::MapVector<llvm::Function *, llvm::Function *> Substitutes;
  llvm::MapVector<llvm::Function *, PendingOp> Pending;
  std::string Refusal;
};

/// Makes the function that \p Builder is in return \p Result, in the place of the instruction that
/// \p Builder is before.
void finishBody(llvm::IRBuilderBase &Builder, llvm::Value *Result);

/// The type of an operation that takes no value of a field.
llvm::FunctionType *typeOf(StreamOp Does, llvm::LLVMContext &Context);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMCALLS_H

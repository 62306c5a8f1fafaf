//===- Runtime.cpp - The functions that a kernel's simulation calls -------===//
//
// They are IR, since the output must link with nothing but the C library. Those
// that a kernel calls neither cast pointers nor use the stack, so that a check of
// its form for hardware passes with them in it.
//
//===----------------------------------------------------------------------===//

#include "wrapper/Runtime.h"

#include "analysis/representation/View.h"
#include "support/Stop.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// `$NAME$` stands for something that `linkRuntime` fills in.
constexpr StringLiteral Source = R"(
@$OWN$table = thread_local global ptr null
@$OWN$lent = thread_local global ptr null
@$OWN$lentEnd = thread_local global ptr null
@$OWN$plain = private constant [15 x i8] c"rm-struct: %s\0A\00"
@$OWN$overlap = private constant [37 x i8] c"rm-struct: %s overlaps %s [overlap]\0A\00"
@$OWN$null = private constant [35 x i8] c"rm-struct: %s is null [null-port]\0A\00"
@$OWN$outside = private constant [59 x i8] c"rm-struct: %s is used outside its extent [outside-extent]\0A\00"
@$OWN$unrelated = private constant [66 x i8] c"rm-struct: the places of %s and %s are compared [compared-ports]\0A\00"
@$OWN$wide = private constant [63 x i8] c"rm-struct: %s holds a value that exceeds its width [too-wide]\0A\00"

declare i32 @fflush(ptr)
declare i32 @dprintf(i32, ptr, ...)
declare void @abort()
declare i32 @$POSIX$pipe(ptr)
declare $SIZE$ @$POSIX$write(i32, ptr, $SIZE$)
declare i32 @$POSIX$close(i32)

define void @$OWN$fail(ptr %format, ptr %first, ptr %second) cold noinline noreturn nounwind {
  call i32 @fflush(ptr null)
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr %format, ptr %first, ptr %second)
  call void @abort()
  unreachable
}

define void @$OWN$stop(ptr %message) nounwind {
  call void @$OWN$fail(ptr @$OWN$plain, ptr %message, ptr null)
  unreachable
}

define void @$OWN$stopIf(i1 %bad, ptr %message) nounwind {
  br i1 %bad, label %stop, label %done
stop:
  call void @$OWN$stop(ptr %message)
  unreachable
done:
  ret void
}

define ptr @$OWN$cell(ptr %table, i32 %row, i32 %column) nounwind {
  %at = getelementptr [4 x ptr], ptr %table, i32 %row, i32 %column
  %content = load ptr, ptr %at
  ret ptr %content
}

; Makes %table the thread's, and returns the one before.
define ptr @$OWN$activate(ptr %table) nounwind {
  %old = load ptr, ptr @$OWN$table
  store ptr %table, ptr @$OWN$table
  ret ptr %old
}

define void @$OWN$require(ptr %port, ptr %name) nounwind {
  %missing = icmp eq ptr %port, null
  br i1 %missing, label %stop, label %done
stop:
  call void @$OWN$fail(ptr @$OWN$null, ptr %name, ptr null)
  unreachable
done:
  ret void
}

; Stops if a %use of the bytes at %first conflicts with a port in a row before %end.
define void @$OWN$touch(ptr %table, i32 %end, ptr %first, $SIZE$ %size, i8 %use, ptr %name) nounwind {
entry:
  %past = getelementptr i8, ptr %first, $SIZE$ %size
  %empty = icmp eq $SIZE$ %size, 0
  br i1 %empty, label %done, label %each
each:
  %row = phi i32 [1, %entry], [%next, %test]
  %more = icmp ult i32 %row, %end
  br i1 %more, label %test, label %done
test:
  %next = add i32 %row, 1
  %low = call ptr @$OWN$cell(ptr %table, i32 %row, i32 0)
  %high = call ptr @$OWN$cell(ptr %table, i32 %row, i32 1)
  %at = getelementptr [4 x ptr], ptr %table, i32 %row, i32 3
  %barred = load i8, ptr %at
  %both = and i8 %barred, %use
  %conflicts = icmp ne i8 %both, 0
  %below = icmp ult ptr %first, %high
  %above = icmp ugt ptr %past, %low
  %meets = and i1 %below, %above
  %bad = and i1 %meets, %conflicts
  br i1 %bad, label %stop, label %each
stop:
  %port = call ptr @$OWN$cell(ptr %table, i32 %row, i32 2)
  call void @$OWN$fail(ptr @$OWN$overlap, ptr %port, ptr %name)
  unreachable
done:
  ret void
}

; Stops unless %size bytes at %offset lie within the first %bytes.
define void @$OWN$bound($SIZE$ %offset, $SIZE$ %size, $SIZE$ %bytes, ptr %name) nounwind {
  %left = sub $SIZE$ %bytes, %offset
  %beyond = icmp ugt $SIZE$ %offset, %bytes
  %long = icmp ugt $SIZE$ %size, %left
  %bad = or i1 %beyond, %long
  br i1 %bad, label %stop, label %done
stop:
  call void @$OWN$fail(ptr @$OWN$outside, ptr %name, ptr null)
  unreachable
done:
  ret void
}

; The row of the copy that %root is in, or is the end of; 0 if there is none.
define i32 @$OWN$find(ptr %table, ptr %root) nounwind {
entry:
  br label %each
each:
  %row = phi i32 [$COPIES$, %entry], [%next, %test]
  %more = icmp ult i32 %row, $END$
  br i1 %more, label %test, label %done
test:
  %next = add i32 %row, 1
  %low = call ptr @$OWN$cell(ptr %table, i32 %row, i32 0)
  %high = call ptr @$OWN$cell(ptr %table, i32 %row, i32 1)
  %above = icmp uge ptr %root, %low
  %below = icmp ule ptr %root, %high
  %inside = and i1 %above, %below
  br i1 %inside, label %done, label %each
done:
  %found = phi i32 [0, %each], [%row, %test]
  ret i32 %found
}

; The members of a stream may use its %size bytes at %first, though they are in a port.
define void @$OWN$lend(ptr %first, $SIZE$ %size) nounwind {
  %past = getelementptr i8, ptr %first, $SIZE$ %size
  store ptr %first, ptr @$OWN$lent
  store ptr %past, ptr @$OWN$lentEnd
  ret void
}

; Checks an access at %base + %offset through a pointer that was derived from %root.
define void @$OWN$access(ptr %root, ptr %base, $SIZE$ %offset, $SIZE$ %size, i8 %use) nounwind {
  %table = load ptr, ptr @$OWN$table
  %first = getelementptr i8, ptr %base, $SIZE$ %offset
  %idle = icmp eq ptr %table, null
  %lent = load ptr, ptr @$OWN$lent
  %lentEnd = load ptr, ptr @$OWN$lentEnd
  %above = icmp uge ptr %first, %lent
  %below = icmp ult ptr %first, %lentEnd
  %isLent = and i1 %above, %below
  %skip = or i1 %idle, %isLent
  br i1 %skip, label %done, label %look
look:
  %row = call i32 @$OWN$find(ptr %table, ptr %root)
  %elsewhere = icmp eq i32 %row, 0
  br i1 %elsewhere, label %outside, label %copy
outside:
  %other = call ptr @$OWN$cell(ptr %table, i32 0, i32 2)
  call void @$OWN$touch(ptr %table, i32 $COPIES$, ptr %first, $SIZE$ %size, i8 %use, ptr %other)
  br label %done
copy:
  %low = call ptr @$OWN$cell(ptr %table, i32 %row, i32 0)
  %high = call ptr @$OWN$cell(ptr %table, i32 %row, i32 1)
  %past = getelementptr i8, ptr %first, $SIZE$ %size
  %before = icmp ult ptr %first, %low
  %after = icmp ugt ptr %past, %high
  %wraps = icmp ult ptr %past, %first
  %out = or i1 %before, %after
  %bad = or i1 %out, %wraps
  br i1 %bad, label %stop, label %done
stop:
  %name = call ptr @$OWN$cell(ptr %table, i32 %row, i32 2)
  call void @$OWN$fail(ptr @$OWN$outside, ptr %name, ptr null)
  unreachable
done:
  ret void
}

; The bytes of the string at %text, with its end, but no more than %most.
define $SIZE$ @$OWN$length(ptr %text, $SIZE$ %most) nounwind {
entry:
  %none = icmp eq ptr %text, null
  br i1 %none, label %done, label %each
each:
  %count = phi $SIZE$ [0, %entry], [%next, %read]
  %more = icmp ult $SIZE$ %count, %most
  br i1 %more, label %read, label %done
read:
  %next = add $SIZE$ %count, 1
  %at = getelementptr i8, ptr %text, $SIZE$ %count
  %byte = load volatile i8, ptr %at
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %each
done:
  %length = phi $SIZE$ [0, %entry], [%count, %each], [%next, %read]
  ret $SIZE$ %length
}

; Checks one side of a comparison. If the sides are in different memories, only a test for
; equality, from inside, has the result that it has on the caller's memory.
define void @$OWN$compare(ptr %root, ptr %address, ptr %otherRoot, i1 %equality) nounwind {
  %table = load ptr, ptr @$OWN$table
  %idle = icmp eq ptr %table, null
  %null = icmp eq ptr %otherRoot, null
  %skip = or i1 %idle, %null
  br i1 %skip, label %done, label %look
look:
  %row = call i32 @$OWN$find(ptr %table, ptr %root)
  %other = call i32 @$OWN$find(ptr %table, ptr %otherRoot)
  %same = icmp eq i32 %row, %other
  br i1 %same, label %done, label %apart
apart:
  %elsewhere = icmp eq i32 %row, 0
  br i1 %elsewhere, label %outside, label %copy
outside:
  call void @$OWN$access(ptr %root, ptr %address, $SIZE$ 0, $SIZE$ 1, i8 $ADDRESS$)
  br label %done
copy:
  %low = call ptr @$OWN$cell(ptr %table, i32 %row, i32 0)
  %high = call ptr @$OWN$cell(ptr %table, i32 %row, i32 1)
  %above = icmp uge ptr %address, %low
  %below = icmp ult ptr %address, %high
  %inside = and i1 %above, %below
  %good = and i1 %inside, %equality
  br i1 %good, label %done, label %stop
stop:
  %name = call ptr @$OWN$cell(ptr %table, i32 %row, i32 2)
  %otherName = call ptr @$OWN$cell(ptr %table, i32 %other, i32 2)
  call void @$OWN$fail(ptr @$OWN$unrelated, ptr %name, ptr %otherName)
  unreachable
done:
  ret void
}

; The rows after the copies hold, for each narrowed port, the bits that did not fit. A load stops
; if its element has any, and a store clears them. An element outside is for `bound` to stop.
define void @$OWN$excess(i32 %number, $SIZE$ %offset, $SIZE$ %size, i1 %stores) nounwind {
entry:
  %table = load ptr, ptr @$OWN$table
  %row = add i32 %number, $END$
  %low = call ptr @$OWN$cell(ptr %table, i32 %row, i32 0)
  %high = call ptr @$OWN$cell(ptr %table, i32 %row, i32 1)
  %first = getelementptr i8, ptr %low, $SIZE$ %offset
  %above = icmp uge ptr %first, %low
  %below = icmp ult ptr %first, %high
  %inside = and i1 %above, %below
  br i1 %inside, label %each, label %done
each:
  %count = phi $SIZE$ [0, %entry], [%next, %clear]
  %at = getelementptr i8, ptr %first, $SIZE$ %count
  %byte = load i8, ptr %at
  %fits = icmp eq i8 %byte, 0
  %good = or i1 %fits, %stores
  br i1 %good, label %clear, label %stop
clear:
  store i8 0, ptr %at
  %next = add $SIZE$ %count, 1
  %more = icmp ult $SIZE$ %next, %size
  br i1 %more, label %each, label %done
stop:
  %name = call ptr @$OWN$cell(ptr %table, i32 %row, i32 2)
  call void @$OWN$fail(ptr @$OWN$wide, ptr %name, ptr null)
  unreachable
done:
  ret void
}

; The header says whether the kernel has its checks, and so keeps those rows up to date.
define void @$OWN$enter() nounwind {
  %table = load ptr, ptr @$OWN$table
  store ptr %table, ptr %table
  ret void
}

define i1 @$OWN$entered() nounwind {
  %table = load ptr, ptr @$OWN$table
  %mark = load ptr, ptr %table
  %is = icmp ne ptr %mark, null
  ret i1 %is
}

; Only the operating system can tell, and it does so when it is asked to send the byte.
define i1 @$OWN$readable(ptr %at) nounwind {
entry:
  %ends = alloca [2 x i32]
  %failed = call i32 @$POSIX$pipe(ptr %ends)
  %open = icmp eq i32 %failed, 0
  br i1 %open, label %ask, label %done
ask:
  %second = getelementptr [2 x i32], ptr %ends, i32 0, i32 1
  %in = load i32, ptr %ends
  %out = load i32, ptr %second
  %sent = call $SIZE$ @$POSIX$write(i32 %out, ptr %at, $SIZE$ 1)
  %was = icmp eq $SIZE$ %sent, 1
  call i32 @$POSIX$close(i32 %in)
  call i32 @$POSIX$close(i32 %out)
  br label %done
done:
  %is = phi i1 [true, %entry], [%was, %ask]
  ret i1 %is
}

; The caller's array may be shorter than the port. What follows it is copied as it comes, which the
; optimiser must not see, and from the first page that %readable rejects, as zeros.
define void @$OWN$fetch(ptr %to, ptr %from, $SIZE$ %size, ptr %readable) noinline nounwind {
entry:
  %doubts = icmp ne ptr %readable, null
  br label %each
each:
  %count = phi $SIZE$ [0, %entry], [%next, %put]
  %live = phi i1 [true, %entry], [%still, %put]
  %at = getelementptr i8, ptr %from, $SIZE$ %count
  %address = ptrtoint ptr %at to i12
  %begins = icmp eq i12 %address, 0
  %doubtful = and i1 %begins, %doubts
  %asks = and i1 %doubtful, %live
  br i1 %asks, label %ask, label %known
ask:
  %answer = call i1 %readable(ptr %at)
  br label %known
known:
  %still = phi i1 [%live, %each], [%answer, %ask]
  br i1 %still, label %get, label %put
get:
  %read = load volatile i8, ptr %at
  br label %put
put:
  %byte = phi i8 [0, %known], [%read, %get]
  %into = getelementptr i8, ptr %to, $SIZE$ %count
  store i8 %byte, ptr %into
  %next = add $SIZE$ %count, 1
  %more = icmp ult $SIZE$ %next, %size
  br i1 %more, label %each, label %done
done:
  ret void
}

; Writes only the bytes that have changed: the others may be constant, or another thread's.
define void @$OWN$commit(ptr %to, ptr %now, ptr %before, $SIZE$ %size) noinline nounwind {
entry:
  br label %each
each:
  %count = phi $SIZE$ [0, %entry], [%next, %skip]
  %newAt = getelementptr i8, ptr %now, $SIZE$ %count
  %oldAt = getelementptr i8, ptr %before, $SIZE$ %count
  %new = load volatile i8, ptr %newAt
  %old = load i8, ptr %oldAt
  %differs = icmp ne i8 %new, %old
  %changed = freeze i1 %differs
  br i1 %changed, label %put, label %skip
put:
  %into = getelementptr i8, ptr %to, $SIZE$ %count
  store i8 %new, ptr %into
  br label %skip
skip:
  %next = add $SIZE$ %count, 1
  %more = icmp ult $SIZE$ %next, %size
  br i1 %more, label %each, label %done
done:
  ret void
}
)";

} // namespace

void linkRuntime(Function &Wrapper, TableRows Rows) {
  Module &M = *Wrapper.getParent();
  if (none_of(M, [](const Function &F) {
        return F.isDeclaration() && F.getName().starts_with(RuntimePrefix);
      }))
    return;
  const Triple Target = Triple(M.getTargetTriple());
  const StringMap<std::string> Blanks = {
      {"OWN", RuntimePrefix.str()},
      {"SIZE", "i" + utostr(M.getDataLayout().getIndexSizeInBits(0))},
      {"COPIES", utostr(1 + Rows.Ports)},
      {"END", utostr(1 + Rows.Ports + Rows.Copies)},
      {"ADDRESS", utostr(UseAddress)},
      // A program may have a `write` of its own.
      {"POSIX", Target.isGNUEnvironment() ? "__" : ""}};
  std::string Text;
  for (bool IsBlank = false; const StringRef Part : split(Source, '$'))
    Text += std::exchange(IsBlank, !IsBlank) ? Blanks.at(Part) : Part.str();

  SMDiagnostic Problem;
  std::unique_ptr<Module> Runtime = parseAssemblyString(
      "target datalayout = \"" + M.getDataLayoutStr() + "\"" + Text, Problem, M.getContext());
  assert(Runtime && "the run time parses for every size of pointers");
  Runtime->setTargetTriple(M.getTargetTriple());
  [[maybe_unused]] const bool Failed = Linker::linkModules(
      M, std::move(Runtime), Linker::LinkOnlyNeeded, [&](Module &Whole, const StringSet<> &Added) {
        for (const StringRef Name : Added.keys())
          if (GlobalValue *Symbol = Whole.getNamedValue(Name);
              Symbol && isSimulationCode(*Symbol)) {
            Symbol->setLinkage(GlobalValue::InternalLinkage);
            // Another kernel of this module would have other rows.
            Symbol->setName(Name + "." + Wrapper.getName());
          }
      });
  assert(!Failed && "the run time defines only symbols that the module declares");
}

} // namespace rmstruct

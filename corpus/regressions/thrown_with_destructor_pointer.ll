; The run time gets the destructor by way of a pointer, and only that uses the object as a struct.
target triple = "x86_64-pc-linux-gnu"

%struct.Pair = type { i64, i32 }

@_ZTIl = external constant ptr
@format = private constant [4 x i8] c"%d\0A\00"

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
declare i32 @printf(ptr, ...)

define internal void @destroy(ptr %this) {
  %at = getelementptr %struct.Pair, ptr %this, i32 0, i32 1
  %tag = load i32, ptr %at
  call i32 (ptr, ...) @printf(ptr @format, i32 %tag)
  ret void
}

define internal ptr @same(ptr %code) {
  ret ptr %code
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  %object = call ptr @__cxa_allocate_exception(i64 16)
  store <4 x i32> splat (i32 7), ptr %object, align 8
  %destructor = call ptr @same(ptr @destroy)
  invoke void @__cxa_throw(ptr %object, ptr @_ZTIl, ptr %destructor) to label %never unwind label %caught

never:
  unreachable

caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  %header = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %header)
  call void @__cxa_end_catch()
  ret i32 0
}

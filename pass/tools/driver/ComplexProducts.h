//===- ComplexProducts.h - Complex multiplication without a run time ------===//
//
// Where both parts of a complex product are NaN, clang calls the run time to look
// for an infinity, as C prescribes. Hardware has no run time, so each source file
// starts with these functions. They become code only if it calls them.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_COMPLEXPRODUCTS_H
#define RMSTRUCT_DRIVER_COMPLEXPRODUCTS_H

#include "llvm/ADT/StringRef.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral ComplexProductNames[] = {"__mulsc3", "__muldc3"};

inline constexpr llvm::StringLiteral ComplexProducts = R"(
# 1 "/usr/include/complex.h" 3
#ifdef __cplusplus
#define __RM_STRUCT_LOCAL extern "C" inline
#else
#define __RM_STRUCT_LOCAL static __inline
#endif
#define __RM_STRUCT_UNIT(S, __v, __unbounded) \
  (__unbounded || __v != __v ? __builtin_copysign##S(__builtin_isinf(__v) != 0, __v) : __v)
#define __RM_STRUCT_PRODUCT(NAME, T, S) \
  __RM_STRUCT_LOCAL _Complex T NAME(T __a, T __b, T __c, T __d) { \
    T __ac = __a * __c, __bd = __b * __d, __ad = __a * __d, __bc = __b * __c; \
    int __left = __builtin_isinf(__a) || __builtin_isinf(__b); \
    int __right = __builtin_isinf(__c) || __builtin_isinf(__d); \
    T __scale = 1; \
    if (__left || __right || __builtin_isinf(__ac) || __builtin_isinf(__bd) || \
        __builtin_isinf(__ad) || __builtin_isinf(__bc)) { \
      __a = __RM_STRUCT_UNIT(S, __a, __left), __b = __RM_STRUCT_UNIT(S, __b, __left); \
      __c = __RM_STRUCT_UNIT(S, __c, __right), __d = __RM_STRUCT_UNIT(S, __d, __right); \
      __ac = __a * __c, __bd = __b * __d, __ad = __a * __d, __bc = __b * __c; \
      __scale = __builtin_inf##S(); \
    } \
    return __builtin_complex(__scale * (__ac - __bd), __scale * (__ad + __bc)); \
  }
__RM_STRUCT_PRODUCT(__mulsc3, float, f)
__RM_STRUCT_PRODUCT(__muldc3, double, )
)";

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_COMPLEXPRODUCTS_H

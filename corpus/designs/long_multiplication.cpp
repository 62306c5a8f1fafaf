// A class of the design's own multiplies in a block that it frees again, which becomes a local.
// Flags: --top=kernel --hardware --strict
// Has: alloca \[[0-9]+ x i16\]
// Lacks: call .*@(_Zn|_Zd|malloc|free)
#include <cstdint>
#include <cstdio>
template <int Limbs> struct Big {
  uint16_t limb[Limbs];
  Big operator*(const Big &by) const {
    const int used = limb[Limbs - 1] ? Limbs : Limbs - 1;
    uint16_t *sum = new uint16_t[used + Limbs]();
    for (int i = 0; i < used; i++) {
      uint32_t carry = 0;
      for (int k = 0; k < Limbs; k++, carry >>= 16)
        sum[i + k] = uint16_t(carry += sum[i + k] + uint32_t(limb[i]) * by.limb[k]);
      sum[i + Limbs] = uint16_t(carry);
    }
    Big middle;
    for (int i = 0; i < Limbs; i++) middle.limb[i] = sum[i + 2];
    delete[] sum;
    return middle;
  }
};

void kernel(const Big<5> &a, const Big<5> &b, Big<5> &product) { product = a * b; }

int main() {
  Big<5> a = {{65535, 2, 40000, 7, 0}}, b = {{3, 65535, 65535, 9, 1}}, product;
  for (int round = 0; round < 4; round++, a = b, b = product) {
    kernel(a, b, product);
    for (const uint16_t limb : product.limb) std::printf("%d\n", limb);
  }
}

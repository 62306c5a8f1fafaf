// C-Vise gets the source of each finding once, unless it is turned off. A script that drops lines
// stands in for it.

// DEFINE: %{run} = exits 1 rm-struct-campaign run --corpus=own --modes=whole-program --seeds=1-2 --jobs=1 \
// DEFINE:   --load-pass-plugin=%faults --passes='plant<crash>,rm-struct<whole-program>'
// RUN: rm -rf %t && mkdir -p %t/own %t/bin && cd %t && sed '/^\/\//d' %s > own/a.c
// RUN: cp %S/Inputs/line-dropper bin/cvise && unset RMSTRUCT_CVISE && PATH=$PWD/bin:$PATH

// RUN: %{run} --out=on && ls on/failures | count 2 && ls on/failures/*/reduced-source.c | count 1
// RUN: grep memset on/findings/*/reduced-source.c && not grep needless on/findings/*/reduced-source.c
// RUN: %{run} --out=off --cvise-time=0 && not ls off/failures/*/reduced-source.c
// RUN: env RMSTRUCT_CVISE= exits 2 rm-struct-campaign run --out=none --cvise-time=1m 2>&1 | grep C-Vise

int needless;
int row[4];
int main(void) {
  __builtin_memset(row, 1, sizeof row);
}

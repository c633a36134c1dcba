/* The core again, for x86-64 processors with AVX2. pfdp.c chooses between the two builds. */
#include "seam.h"

const Build pfdp_avx2_build = THIS_BUILD("avx2");

// Chooses a factor's tile and loader from how the problem is quantized. A kernel gives the ones
// that it would use for an ordinary factor.
//
//   FactorTile<Tile, SIDE>
//   FactorLoader<Tile, THREADS, SIDE, Ordinary>, where Tile is that FactorTile
#ifndef GFXTUNE_FACTOR_H
#define GFXTUNE_FACTOR_H

#include <gfxtune/gpu/scaled_tile.h>
#include <gfxtune/product.h>

#if GFXTUNE_A_BLOCK_K
#include <gfxtune/gpu/scaled_loader.h>
#elif GFXTUNE_B_DTYPE != GFXTUNE_DTYPE
#include <gfxtune/gpu/widening_loader.h>
#endif

namespace gfxtune {

template <bool FIRST, class A, class B> struct Either {
    typedef A Type;
};
template <class A, class B> struct Either<false, A, B> {
    typedef B Type;
};

#if GFXTUNE_A_BLOCK_K
template <class Tile, int SIDE>
using FactorTile =
    ScaledTile<Tile, SIDE == GFXTUNE_SIDE_A ? GFXTUNE_A_BLOCK_ROWS : GFXTUNE_B_BLOCK_COLUMNS>;
template <class Tile, int THREADS, int SIDE, class Ordinary>
using FactorLoader = ScaledLoader<Tile, Ordinary, ScaleLoader<Tile, THREADS, SIDE>>;
#else
template <class Tile, int SIDE> using FactorTile = Tile;
#if GFXTUNE_B_DTYPE != GFXTUNE_DTYPE
template <class Tile, int THREADS, int SIDE, class Ordinary>
using FactorLoader =
    typename Either<SIDE == GFXTUNE_SIDE_A, Ordinary, WideningLoader<Tile, THREADS>>::Type;
#else
template <class Tile, int THREADS, int SIDE, class Ordinary> using FactorLoader = Ordinary;
#endif
#endif

} // namespace gfxtune

#endif

/** A map across ranks: it sends each key to its partition by whichever route leads there, and gives the map's views. */
package io.pgas.collections.internal.map;

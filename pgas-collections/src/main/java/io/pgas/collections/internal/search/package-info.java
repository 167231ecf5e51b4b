/** Finds an element of a list or a queue by its value, whether or not its codec is canonical. */
package io.pgas.collections.internal.search;

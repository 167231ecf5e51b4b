/** Recovers what dead processes leaked, in one heap or a whole cluster. It knows every kind of structure. */
package io.pgas.collections.internal.sweep;

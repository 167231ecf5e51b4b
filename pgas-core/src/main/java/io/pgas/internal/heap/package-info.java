/** A rank's heap: its file and stored layout, the bits of a pointer, attaching segments, and checked access to them. */
package io.pgas.internal.heap;

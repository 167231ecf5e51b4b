/**
 * Remote functions on bytes. Calls and answers travel through rings in the receiver's heap, written with one-sided operations, so they
 * work alike on every route.
 */
package io.pgas.internal.function;

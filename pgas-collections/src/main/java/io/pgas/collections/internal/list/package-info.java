/** The list: its algorithm across ranks, the steps that it takes on each, and its sweep. */
package io.pgas.collections.internal.list;

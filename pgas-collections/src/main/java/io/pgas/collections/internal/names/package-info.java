/** What a name stands for: the catalog in each heap, and the opening, placing and destroying of structures. */
package io.pgas.collections.internal.names;

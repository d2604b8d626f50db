"""The few lines of IR that every compiled game shares."""

from __future__ import annotations

from plywise.native import abi
from plywise.native.compiler.layouts import Header

SOURCE = f"""
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; Moves a container's entries and tags to twice the room that is needed. True if the arena is full.
define internal preserve_mostcc i1 @grow(
    ptr %context, ptr %header, i64 %stride, i64 %tag_bytes, i64 %needed) noinline cold nounwind {{
  %absurd = icmp ugt i64 %needed, {1 << 32}
  %doubled = shl i64 %needed, 1
  %capacity = and i64 %doubled, -4
  %room = add i64 %capacity, 4
  %data_size = mul i64 %room, %stride
  %tags_size = mul i64 %room, %tag_bytes
  %top_at = getelementptr i8, ptr %context, i64 {abi.offset_of("arena_top")}
  %end_at = getelementptr i8, ptr %context, i64 {abi.offset_of("arena_end")}
  %data = load ptr, ptr %top_at
  %end = load ptr, ptr %end_at
  %tags = getelementptr i8, ptr %data, i64 %data_size
  %top = getelementptr i8, ptr %tags, i64 %tags_size
  %past = icmp ugt ptr %top, %end
  %full = or i1 %past, %absurd
  br i1 %full, label %done, label %move
move:
  store ptr %top, ptr %top_at
  %length = load i64, ptr %header
  %capacity_at = getelementptr i8, ptr %header, i64 {Header.CAPACITY}
  store i64 %room, ptr %capacity_at
  %data_at = getelementptr i8, ptr %header, i64 {Header.DATA}
  %old_data = load ptr, ptr %data_at
  %used = mul i64 %length, %stride
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %old_data, i64 %used, i1 0)
  store ptr %data, ptr %data_at
  %tagged = icmp ne i64 %tag_bytes, 0
  br i1 %tagged, label %move_tags, label %done
move_tags:
  %tags_at = getelementptr i8, ptr %header, i64 {Header.TAGS}
  %old_tags = load ptr, ptr %tags_at
  %used_tags = mul i64 %length, %tag_bytes
  call void @llvm.memcpy.p0.p0.i64(ptr %tags, ptr %old_tags, i64 %used_tags, i1 0)
  store ptr %tags, ptr %tags_at
  br label %done
done:
  ret i1 %full
}}
"""

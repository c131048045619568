//! The messages of `onnx.proto`, with only the fields that the export writes.

use prost::Message;

/// `TensorProto.DataType`.
pub(super) const UINT8: i32 = 2;
pub(super) const INT64: i32 = 7;
pub(super) const STRING: i32 = 8;
pub(super) const DOUBLE: i32 = 11;

#[derive(Message)]
pub(super) struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(string, tag = "3")]
    pub producer_version: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<Entry>,
}

#[derive(Message)]
pub(super) struct OperatorSet {
    #[prost(string, required, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub(super) struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfo>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    /// onnxruntime 1.21 names the nodes that it fuses after these, and refuses a model if two names agree.
    #[prost(string, tag = "3")]
    pub name: String,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(string, optional, tag = "4")]
    s: Option<String>,
    #[prost(message, optional, tag = "5")]
    t: Option<Tensor>,
    #[prost(int64, repeated, packed = "false", tag = "8")]
    ints: Vec<i64>,
    /// `AttributeProto.AttributeType`.
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    pub fn int(name: &str, value: i64) -> Self {
        Self { name: name.into(), i: Some(value), kind: 2, ..Self::default() }
    }

    pub fn text(name: &str, text: String) -> Self {
        Self { name: name.into(), s: Some(text), kind: 3, ..Self::default() }
    }

    pub fn tensor(name: &str, tensor: Tensor) -> Self {
        Self { name: name.into(), t: Some(tensor), kind: 4, ..Self::default() }
    }

    pub fn ints(name: &str, ints: Vec<i64>) -> Self {
        Self { name: name.into(), ints, kind: 7, ..Self::default() }
    }
}

#[derive(Message)]
pub(super) struct Tensor {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, repeated, tag = "6")]
    string_data: Vec<String>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

impl Tensor {
    fn raw(data_type: i32, dims: &[usize], raw_data: Vec<u8>) -> Self {
        Self { dims: dims.iter().map(|&dim| dim as i64).collect(), data_type, raw_data, ..Self::default() }
    }

    pub fn doubles(dims: &[usize], values: &[f64]) -> Self {
        Self::raw(DOUBLE, dims, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn counts(values: &[usize]) -> Self {
        Self::raw(
            INT64,
            &[values.len()],
            values.iter().flat_map(|&value| (value as i64).to_le_bytes()).collect(),
        )
    }

    pub fn scalar(value: i64) -> Self {
        Self::raw(INT64, &[], value.to_le_bytes().to_vec())
    }

    pub fn bytes(values: Vec<u8>) -> Self {
        Self::raw(UINT8, &[values.len()], values)
    }

    pub fn texts(texts: Vec<String>) -> Self {
        Self { dims: vec![texts.len() as i64], data_type: STRING, string_data: texts, ..Self::default() }
    }
}

#[derive(Message)]
pub(super) struct ValueInfo {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    kind: Type,
}

impl ValueInfo {
    /// A tensor with any number of rows, and with one value for each, or `width` of them.
    pub fn rows(name: &str, elem_type: i32, width: Option<usize>) -> Self {
        let rows = Dimension { value: None, param: Some("rows".into()) };
        let width = width.map(|width| Dimension { value: Some(width as i64), param: None });
        let shape = Shape { dim: [rows].into_iter().chain(width).collect() };
        Self { name: name.into(), kind: Type { tensor_type: TensorType { elem_type, shape } } }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, required, tag = "1")]
    tensor_type: TensorType,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
    #[prost(message, required, tag = "2")]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    value: Option<i64>,
    #[prost(string, optional, tag = "2")]
    param: Option<String>,
}
